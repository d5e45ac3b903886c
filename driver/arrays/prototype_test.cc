#include "tenon/driver/arrays/prototype.h"

#include <cstdint>
#include <vector>

#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "tenon/driver/data/tensor.h"
#include "tenon/ir/data_type.h"
#include "tenon/tests/support.h"

namespace tenon {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

Prototype Example() {
  return Prototype::Of(Func(R"(
def f(A: T.Buffer(("n", 3)), B: T.Buffer(("n * 2",))):
    B[0] = A[0, 0]
)"));
}

TEST(Prototype, WorksOutTheShapesOfTheRest) {
  Tensor a = Must(Tensor::Zeros(kFloat32, {5, 3}));
  EXPECT_THAT(Must(Example().ShapesAfter({{a.AsDLTensor()}})), ElementsAre(ElementsAre(10)));
  EXPECT_THAT(Example().is_written, ElementsAre(false, true));
}

TEST(Prototype, NamesAMismatchInNumpysWords) {
  const auto check = [](DataType type, const std::vector<int64_t>& shape, int64_t length) {
    Tensor a = Must(Tensor::Zeros(type, shape));
    Tensor b = Must(Tensor::Zeros(kFloat32, {length}));
    return MessageOf(Example().Check({{a.AsDLTensor(), b.AsDLTensor()}}));
  };
  EXPECT_EQ(check(kFloat32, {5, 3}, 10), "ok");
  EXPECT_THAT(check(kFloat64, {5, 3}, 10),
              HasSubstr("'A' must have dtype float32, but has dtype float64"));
  EXPECT_THAT(check(kFloat32, {5, 3}, 9),
              HasSubstr("'B' must have shape (10,), but has shape (9,)"));
}

}  // namespace
}  // namespace tenon
