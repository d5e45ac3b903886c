#include "tenon/analysis/cost/operations.h"

#include <optional>
#include <string_view>

#include "absl/strings/str_cat.h"
#include "gtest/gtest.h"
#include "tenon/ir/build.h"
#include "tenon/ir/function.h"
#include "tenon/tests/support.h"

namespace tenon {
namespace {

std::optional<double> Count(std::string_view body) {
  const PrimFunc func = Func(absl::StrCat(
      "def f(A: T.Buffer((99, 99)), I: T.Buffer(99, \"int32\"), n: T.int32):\n ", body));
  return CountOperations(func.body, {{func.params[2].var, IntConstant(kInt32, 11)}});
}

TEST(OperationsTest, CountsArithmeticOnDataAndNotOnIndices) {
  EXPECT_EQ(Count("for i, k in T.grid(n, 5): A[i + 1, 0] += A[i * 2, k] * T.exp(A[k, i])"), 3 * 55);
  EXPECT_EQ(Count("for i in range(n): I[i] = I[i + 1] * (i + 2)"), 11);
}

TEST(OperationsTest, ATriangleIsHalfASquare) {
  EXPECT_EQ(Count("for i in range(n):\n  for j in range(i): A[i, j] += 1"), 55);
}

TEST(OperationsTest, ALengthThatDependsOnDataIsUnknown) {
  EXPECT_EQ(Count("for i in range(I[0]): A[0, 0] += 1"), std::nullopt);
  EXPECT_EQ(Count("while A[0, 0] < 5: A[0, 0] += 1"), std::nullopt);
}

}  // namespace
}  // namespace tenon
