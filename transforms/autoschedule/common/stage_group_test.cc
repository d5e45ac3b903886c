#include "tenon/transforms/autoschedule/common/stage_group.h"

#include <string_view>
#include <vector>

#include "absl/strings/str_cat.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "tenon/support/try.h"
#include "tenon/tests/support.h"
#include "tenon/transforms/autoschedule/common/testing.h"

namespace tenon::autoschedule {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::Ge;
using testing::HasSubstr;
using testing::Lt;

std::vector<Nest> Stages(std::string_view read) {
  return NestsOf(Schedule(Func(absl::StrCat(
      "def f(A: T.Buffer((260, 16)), C: T.Buffer((256, 16))):\n S = T.alloc_buffer((260, 16))\n "
      "for i, j in T.grid(260, 16): S[i, j] = A[i, j]\n for i, j in T.grid(256, 16): C[i, j] = ",
      read))));
}

struct Tile {
  std::vector<int64_t> sizes;
  double bytes;  // Of the temporary.
};

absl::StatusOr<Tile> TileFor(std::string_view read, const CpuConfig& config = TinyMachine()) {
  const std::vector<Nest> nests = Stages(read);
  StageGroup group(nests[1]);
  EXPECT_TRUE(group.Add(nests[0]));
  const std::vector<int64_t> sizes = TENON_TRY(group.ChooseTile(config));
  return Tile{sizes, group.TemporaryBytes(sizes, 1)};
}

TEST(StageGroupTest, ATileOfWholeRowsFillsUpToHalfOfL1) {
  const Tile tile = Must(TileFor("S[i, j]"));
  EXPECT_THAT(tile.sizes, ElementsAre(Lt(256), 16));
  EXPECT_LE(tile.bytes, TinyMachine().cpu.l1_bytes / 2);
  EXPECT_GT(tile.bytes, TinyMachine().cpu.l1_bytes / 4);
}

TEST(StageGroupTest, ATileIsLongBesideItsHalo) {
  constexpr int kHalo = 4;
  const Tile tile = Must(TileFor(absl::StrCat("S[i, j] + S[i + ", kHalo, ", j]")));
  EXPECT_THAT(tile.sizes, ElementsAre(AllOf(Ge(8 * kHalo), Lt(256)), 16));
}

TEST(StageGroupTest, ACopyAheadOfAFilterMayHaveALargerHalo) {
  const std::vector<Nest> nests = NestsOf(Schedule(Func(R"(
def f(A: T.Buffer((32, 64)), C: T.Buffer((28, 64))):
 S = T.alloc_buffer((32, 64))
 for i, j in T.grid(32, 64): S[i, j] = A[i, j]
 for i, j, r, s in T.grid(28, 64, 5, 5): C[i, j] += S[i + r, j] * s)")));
  StageGroup group(nests[1]);
  ASSERT_TRUE(group.Add(nests[0]));
  EXPECT_THAT(Must(group.ChooseTile(TinyMachine())), ElementsAre(AllOf(Ge(4), Lt(28)), 64));
}

TEST(StageGroupTest, ALoopThatTheProducerDoesNotFollowIsNotCut) {
  EXPECT_THAT(Must(TileFor("S[i, j] + S[i, 0]")).sizes, ElementsAre(Lt(256)));
}

TEST(StageGroupTest, StagesThatFitTheCacheWholeAreNotTiled) {
  EXPECT_THAT(MessageOf(TileFor("S[i, j]", {{.l1_bytes = 1 << 20}})),
              HasSubstr("too small to tile"));
}

}  // namespace
}  // namespace tenon::autoschedule
