#include "tenon/analysis/dependence/dependence.h"

#include <optional>
#include <string_view>

#include "absl/strings/str_cat.h"
#include "gtest/gtest.h"
#include "tenon/analysis/arith/analyzer.h"
#include "tenon/ir/function.h"
#include "tenon/tests/support.h"

namespace tenon {
namespace {

bool IsIndependent(std::string_view loops, std::string_view body) {
  const PrimFunc func =
      WideFunc(absl::StrCat("def f(a: T.handle, B: T.Buffer((64,), 'int32')):\n n, m = T.int64(), "
                            "T.int64()\n A = T.match_buffer(a, (n, m))\n for ",
                            loops, ": ", body));
  Analyzer analyzer(func);
  return !FindDependence(func.body, VarNamed(func, "i"), analyzer);
}

TEST(DependenceTest, ProvesIndependence) {
  EXPECT_TRUE(IsIndependent("i, j in T.grid(n, m)", "A[i, j] += A[i, 0]"));
  EXPECT_TRUE(IsIndependent("i, j in T.grid(8, 8)", "B[i * 8 + j] += 1"));
  EXPECT_TRUE(IsIndependent("j, i in T.grid(8, 8)", "B[j * 8 + i] += 1"));
  EXPECT_TRUE(IsIndependent("i in range(32)", "B[i * 2] = B[i * 2 + 1]"));
  EXPECT_TRUE(IsIndependent("i in range(32)", "B[i] = B[i + 32]"));
  EXPECT_TRUE(IsIndependent("i in range(35)", "A[i // 7, i % 7] = 0"));
  EXPECT_TRUE(IsIndependent("i in range(n * m)", "A[i // m, i % m] = 0"));
  EXPECT_TRUE(IsIndependent("i in range(8)", "A[i, B[i]] = 0"));
  // The last tile of each row is short.
  EXPECT_TRUE(IsIndependent("i in range(n * 11)",
                            "\n  for j in range((T.min(6, 64 - i % 11 * 6) * 3 + 1) // 2): A[i // "
                            "11, i % 11 * 9 + j] += A[i // 11, i % 11 * 9]"));
}

TEST(DependenceTest, FindsDependences) {
  EXPECT_FALSE(IsIndependent("i in range(63)", "B[i + 1] = B[i]"));
  EXPECT_FALSE(IsIndependent("i in range(33)", "B[i] = B[i + 32]"));
  EXPECT_FALSE(IsIndependent("i, j in T.grid(7, 9)", "B[i * 8 + j] = i"));
  EXPECT_FALSE(IsIndependent("i, j in T.grid(n, m)", "A[i, j] = A[j, i]"));
  EXPECT_FALSE(IsIndependent("i in range(n * m)", "A[i // m, 0] = i"));
  EXPECT_FALSE(IsIndependent("i in range(8)", "A[B[i], 0] = i"));
  EXPECT_FALSE(IsIndependent("i in range(300)", "A[T.Cast('uint8', i), 0] = i"));
  EXPECT_FALSE(IsIndependent("i in range(8)", "B[i] = B.data[0]"));
}

TEST(DependenceTest, TheFactorsOfAFusedLoopMayBeNegative) {
  const PrimFunc func = WideFunc(R"(
def f(A: T.Buffer((4, 4, 64), "int32"), n: T.int64, m: T.int64):
    for i in range(n * 4 * m):
        A[T.max(i // m // 4, 0), i // m % 4, i % m + 63] += 1
)");
  Analyzer analyzer(func);
  EXPECT_TRUE(FindDependence(func.body, VarNamed(func, "i"), analyzer));
}

std::optional<Dependence> DependenceAt(Effort effort, std::string_view body) {
  const PrimFunc func =
      WideFunc(absl::StrCat("def f(B: T.Buffer((64,), 'int32')):\n for i in range(8): ", body));
  Analyzer analyzer(func);
  return FindDependence(func.body, VarNamed(func, "i"), analyzer, {.effort = effort});
}

TEST(DependenceTest, AlgebraDecidesAnAffineIndex) {
  EXPECT_FALSE(DependenceAt(Effort::kAlgebra, "B[i * 3] = 0"));
}

TEST(DependenceTest, EnumerationDecidesAProductOfLoopVariables) {
  EXPECT_TRUE(DependenceAt(Effort::kAlgebra, "B[i * i] = 0"));
  EXPECT_FALSE(DependenceAt(Effort::kEnumeration, "B[i * i] = 0"));
}

TEST(DependenceTest, OnlyTheSearchGivesAnExample) {
  EXPECT_EQ(DependenceAt(Effort::kEnumeration, "B[i + 1] = B[i]").value().example, "");
  EXPECT_EQ(DependenceAt(Effort::kExample, "B[i + 1] = B[i]").value().example,
            "i = 0 and i = 1 both touch B[1]");
}

}  // namespace
}  // namespace tenon
