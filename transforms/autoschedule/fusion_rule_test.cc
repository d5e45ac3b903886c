#include "tenon/transforms/autoschedule/fusion_rule.h"

#include <string_view>

#include "absl/strings/str_cat.h"
#include "gtest/gtest.h"
#include "tenon/tests/support.h"
#include "tenon/transforms/autoschedule/testing.h"

namespace tenon::autoschedule {
namespace {

// How many nests are left.
size_t After(decltype(FuseStages) rule, std::string_view body) {
  const PrimFunc func = WideFunc(absl::StrCat(
      "def f(A: T.Buffer((34, 64)), C: T.Buffer((32, 64))):\n S = T.alloc_buffer((34, 64))\n ",
      body));
  Schedule schedule(func);
  rule(schedule, OutermostLoops(schedule), TinyMachine());
  ExpectSameMeaning(func, schedule.func());
  return OutermostLoops(schedule).size();
}

TEST(FusionRuleTest, AStencilComputesItsProducerTileByTile) {
  EXPECT_EQ(After(FuseStages,
                  "for i, j in T.grid(34, 64): S[i, j] = T.exp(A[i, j])\n for i, j in T.grid(32, "
                  "64): C[i, j] = S[i, j] + S[i + 2, j]"),
            1);
}

TEST(FusionRuleTest, AProducerThatEachTileNeedsWholeStaysOutside) {
  EXPECT_EQ(After(FuseStages,
                  "for i, j in T.grid(34, 64): S[i, j] = T.exp(A[i, j])\n for i, j, k in "
                  "T.grid(32, 64, 2): C[i, j] += S[k, k]"),
            2);
}

TEST(FusionRuleTest, PassesOverOneResultShareTheirRows) {
  constexpr std::string_view kFirst = "for i, j in T.grid(32, 64): C[i, j] = A[i, j]\n ";
  EXPECT_EQ(After(MergeRows, absl::StrCat(kFirst, "for i, j in T.grid(32, 64): C[i, j] *= 2")), 1);
  EXPECT_EQ(
      After(MergeRows, absl::StrCat(kFirst, "for i, j in T.grid(32, 64): A[i, j] = C[31 - i, j]")),
      2);
}

}  // namespace
}  // namespace tenon::autoschedule
