#include "tenon/transforms/autoschedule/cpu/fusion_rule.h"

#include <string_view>

#include "absl/strings/str_cat.h"
#include "gtest/gtest.h"
#include "tenon/tests/support.h"
#include "tenon/transforms/autoschedule/common/testing.h"

namespace tenon::autoschedule {
namespace {

constexpr std::string_view kConstantSizes =
    "def f(A: T.Buffer((34, 64)), C: T.Buffer((32, 64))):\n S = T.alloc_buffer((34, 64))\n ";

// How many nests are left.
size_t After(decltype(FuseStages) rule, std::string_view body,
             std::string_view head = kConstantSizes) {
  const PrimFunc func = WideFunc(absl::StrCat(head, body));
  Schedule schedule(func);
  rule(schedule, OutermostLoops(schedule), TinyMachine());
  ExpectSameMeaning(func, schedule.func());
  return OutermostLoops(schedule).size();
}

TEST(FusionRuleTest, LongAttentionIsTiledThoughNoTileFitsTheCache) {
  Schedule schedule(WideFunc(R"(
def f(Q: T.Buffer((4096, 64)), K: T.Buffer((4096, 64)), V: T.Buffer((4096, 64)), Y: T.Buffer((4096, 64))):
 S = T.alloc_buffer((4096, 4096))
 for i, j in T.grid(4096, 4096):
  S[i, j] = 0
  for k in range(64): S[i, j] += Q[i, k] * K[j, k]
 for i, k in T.grid(4096, 64):
  Y[i, k] = 0
  for j in range(4096): Y[i, k] += S[i, j] * V[j, k])"));
  FuseStages(schedule, OutermostLoops(schedule), TinyMachine());
  EXPECT_EQ(OutermostLoops(schedule).size(), 1);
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

TEST(FusionRuleTest, StagesDoNotShareABatchThatMayBeOne) {
  constexpr std::string_view kHead = R"(def f(c: T.handle):
 m = T.int64(); n = T.int64()
 C = T.match_buffer(c, (m, n, 64))
)";
  constexpr std::string_view kOverRows = R"( for b, i in T.grid(m, n):
  for j in range(64): C[b, i, j] += 1
  for j in range(64): C[b, i, j] *= 2
)";
  constexpr std::string_view kOverTheBatch = R"( for b in range(m):
  for i, j in T.grid(n, 64): C[b, i, j] += 1
  for i, j in T.grid(n, 64): C[b, i, j] *= 2
)";
  EXPECT_EQ(After(MergeRows, absl::StrCat(kOverRows, kOverRows), kHead), 2);
  EXPECT_EQ(After(MergeRows, absl::StrCat(kOverTheBatch, kOverTheBatch), kHead), 1);
}

}  // namespace
}  // namespace tenon::autoschedule
