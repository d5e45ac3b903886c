#include "tenon/transforms/expand/prepare_c_calls.h"

#include <string>
#include <string_view>

#include "gtest/gtest.h"
#include "tenon/ir/function.h"
#include "tenon/tests/support.h"

namespace tenon {
namespace {

std::string Prepared(std::string_view text) {
  const PrimFunc func = Func(text);
  return BodyOf(func.WithBody(PrepareCCalls(func.body)));
}

TEST(PrepareCCalls, KnowsTheMathsLibrary) {
  EXPECT_EQ(Prepared(R"(
def f(A: T.Buffer(1)):
    A[0] = T.call_extern("float32", "expf", A[0])
)"),
            R"(
A[0] = T.exp(A[0])
)");
}

TEST(PrepareCCalls, MakesAVectorLoopSerial) {
  EXPECT_EQ(Prepared(R"(
def f(A: T.Buffer(4, "int8")):
    for i in T.vectorized(4):
        A[i] = T.call_extern("int32", "abs", A[i])
)"),
            R"(
for i in range(4):
    value: T.int32 = T.call_extern("int32", "abs", T.Cast("int32", A[i]))
    A[i] = T.Cast("int8", value)
)");
}

}  // namespace
}  // namespace tenon
