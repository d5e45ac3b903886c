#include "tenon/driver/call.h"

#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "tenon/driver/data/tensor.h"
#include "tenon/ir/data_type.h"
#include "tenon/ir/function.h"
#include "tenon/ir/interpreter/interpreter.h"
#include "tenon/tests/support.h"

namespace tenon {
namespace {

PrimFunc Gather() {
  return Func(R"(
def f(a: T.handle, index: T.handle, out: T.handle):
    n = T.int32()
    A = T.match_buffer(a, (n + 2,))
    Index = T.match_buffer(index, (n,), "int32")
    Out = T.match_buffer(out, (n * 2,))
    for i in range(n):
        Out[i] = A[Index[i]]
)");
}

CallData::Given Only(const std::string& name, DataType type, std::vector<int64_t> shape) {
  CallData::Given given;
  given.emplace(name, Must(Tensor::Zeros(type, std::move(shape))));
  return given;
}

TEST(CallTest, SizesComeFromTheInputsAndRandomIndicesAreInRange) {
  CallData call = Must(CallData::Prepare(Gather(), Only("A", kFloat32, {32}), 1));
  EXPECT_THAT(call.tensor(2).shape(), testing::ElementsAre(60));
  EXPECT_EQ(MessageOf(Interpret(Gather(), call.Arguments())), "ok");
  EXPECT_THAT(OutputsOf(Gather()), testing::ElementsAre(2));
}

TEST(CallTest, SaysWhatIsMissingOrWrong) {
  EXPECT_THAT(MessageOf(CallData::Prepare(Gather(), Only("A", kFloat32, {32}), std::nullopt)),
              testing::HasSubstr("--in Index=FILE.npy"));
  EXPECT_THAT(MessageOf(CallData::Prepare(Gather(), Only("A", kFloat64, {32}), 1)),
              testing::HasSubstr("but is float64[32]"));
}

}  // namespace
}  // namespace tenon
