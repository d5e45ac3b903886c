#include "tenon/transforms/sums/fuse_products.h"

#include <string_view>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "gtest/gtest.h"
#include "tenon/ir/function.h"
#include "tenon/tests/support.h"

namespace tenon {
namespace {

bool IsFused(std::string_view store) {
  const PrimFunc func = WideFunc(absl::StrCat(
      "def f(A: T.Buffer(8), B: T.Buffer(8), S: T.Buffer(8)):\n    for k in range(8):\n        ",
      store));
  const PrimFunc fused = FuseProducts(func);
  ExpectSameMeaning(func, fused);
  return absl::StrContains(BodyOf(fused), "T.fmuladd(");
}

TEST(FuseProductsTest, FusesWhatAReductionAddsOrSubtracts) {
  EXPECT_TRUE(IsFused("S[0] += A[k] * B[k]"));
  EXPECT_TRUE(IsFused("S[0] -= A[k] * B[k]"));
  EXPECT_TRUE(IsFused("S[0] = A[k] * B[k] + S[0]"));
}

TEST(FuseProductsTest, LeavesEveryOtherProduct) {
  EXPECT_FALSE(IsFused("S[k] += A[k] * B[k]"));
  EXPECT_FALSE(IsFused("S[k] = A[k] * A[k] - B[k] * B[k]"));
  EXPECT_FALSE(IsFused("S[0] += T.sqrt(A[k] * A[k] + 1.0)"));
  EXPECT_FALSE(IsFused("S[0] = S[0] * A[k] + B[k]"));
}

}  // namespace
}  // namespace tenon
