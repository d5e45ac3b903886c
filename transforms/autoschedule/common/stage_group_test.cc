#include "tenon/transforms/autoschedule/common/stage_group.h"

#include <string_view>
#include <vector>

#include "absl/strings/str_cat.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "tenon/tests/support.h"
#include "tenon/transforms/autoschedule/common/testing.h"

namespace tenon::autoschedule {
namespace {

std::vector<Nest> Stages(std::string_view read) {
  return NestsOf(Schedule(Func(absl::StrCat(
      "def f(A: T.Buffer((260, 16)), C: T.Buffer((256, 16))):\n S = T.alloc_buffer((260, 16))\n "
      "for i, j in T.grid(260, 16): S[i, j] = A[i, j]\n for i, j in T.grid(256, 16): C[i, j] = ",
      read))));
}

std::vector<int64_t> TileFor(std::string_view read) {
  const std::vector<Nest> nests = Stages(read);
  StageGroup group(nests[1]);
  EXPECT_TRUE(group.Add(nests[0]));
  return group.ChooseTile(TinyMachine()).value_or(std::vector<int64_t>());
}

TEST(StageGroupTest, ATileFillsHalfOfL1) {
  EXPECT_THAT(TileFor("S[i, j]"), testing::ElementsAre(8, 16));
}

TEST(StageGroupTest, ATileIsLongBesideItsHalo) {
  EXPECT_THAT(TileFor("S[i, j] + S[i + 4, j]"), testing::ElementsAre(32, 16));
}

TEST(StageGroupTest, ALoopThatTheProducerDoesNotFollowIsNotCut) {
  EXPECT_THAT(TileFor("S[i, j] + S[i, 0]"), testing::ElementsAre(8));
}

}  // namespace
}  // namespace tenon::autoschedule
