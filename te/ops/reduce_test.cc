#include "tenon/te/ops/reduce.h"

#include <tuple>

#include "absl/strings/str_cat.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "tenon/ir/data_type.h"
#include "tenon/te/compute.h"
#include "tenon/te/ops/testing.h"
#include "tenon/te/tensor.h"
#include "tenon/te/testing.h"
#include "tenon/te/value.h"

namespace tenon::te::ops {
namespace {

class ReduceTest : public OperatorTest {
 protected:
  const Tensor X = Placeholder({5, n, 19}, "X");
};

TEST_F(ReduceTest, OverAnyDimensions) {
  Expect(X, Sum(X), "float32[]", "Y[()] = 0\nfor i, j, k in T.grid(5, n, 19): Y[()] += X[i, j, k]");
  Expect(X, Mean(X, {0, -1}, Reduced::kKept), "float32[1, n, 1]", R"(
for j in range(n):
    Y[0, j, 0] = 0
    for i, k in T.grid(5, 19): Y[0, j, 0] += X[i, j, k] / 95)");
  for (const auto& [result, first, next] :
       {std::tuple(Product(X, {1}), "1", "Y[i, k] * X[i, j, k]"),
        std::tuple(ReduceMin(X, {1}), "T.float32('inf')", "T.min(Y[i, k], X[i, j, k])"),
        std::tuple(ReduceMax(X, {1}), "T.float32('-inf')", "T.max(Y[i, k], X[i, j, k])")})
    Expect(X, result, "float32[5, 19]",
           absl::StrCat("for i, k in T.grid(5, 19):\n    Y[i, k] = ", first,
                        "\n    for j in range(n): Y[i, k] = ", next));
}

TEST_F(ReduceTest, HalvesAreSummedInFloat32) {
  const Tensor ones = Compute({3000}, [](auto /*i*/) { return te::Cast(kFloat16, 1); });
  EXPECT_EQ(ValuesOf({Sum(ones), Mean(ones)}), "3000.0 1.0");
  EXPECT_THAT(ValuesOf({CumulativeSum(ones)}), testing::EndsWith(" 3000.0"));
}

TEST_F(ReduceTest, ArgMaxAndArgMinFindTheFirst) {
  const Tensor I = Placeholder({n, 19}, kInt8, "I");
  Expect(I, ArgMax(I), "int32[n]", R"(
for i in range(n):
    Y[i] = 0
    for k in range(19):
        if I[i, k] > I[i, Y[i]]: Y[i] = k)");
  Expect(I, ArgMin(I, 0), "int32[19]", R"(
for k in range(19):
    Y[k] = T.min(T.Cast("int32", n) - 1, 0)
    for i in range(n):
        if I[i, k] < I[Y[k], k]: Y[k] = T.Cast("int32", i))");
}

TEST_F(ReduceTest, CumulativeSum) {
  Expect(X, CumulativeSum(X, 1), "float32[5, n, 19]", R"(
for i, j, k in T.grid(5, n, 19):
    Y[i, j, k] = 0
    for r in range(j + 1): Y[i, j, k] += X[i, r, k])");
  Expect(X, CumulativeSum(X), "float32[5, n, 19]", R"(
for i, j, k in T.grid(5, n, 19):
    Y[i, j, k] = 0
    for r in range(k + 1): Y[i, j, k] += X[i, j, r])");
}

TEST_F(ReduceTest, AMistakeNamesItsStage) {
  EXPECT_EQ(MistakeOf(Sum(X, {3})), "'sum': 'X' is float32[5, n, 19], and has no dimension 3");
  EXPECT_EQ(MistakeOf(ReduceMax(X, {2, -1})), "'max': dimension 2 is given twice");
  EXPECT_EQ(MistakeOf(Mean(Placeholder({2}, kInt8, "I"))),
            "'mean': 'I' is int8[2], but must hold floats");
}

}  // namespace
}  // namespace tenon::te::ops
