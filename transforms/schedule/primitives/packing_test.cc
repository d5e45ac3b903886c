#include "tenon/transforms/schedule/primitives/packing.h"

#include <tuple>

#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "tenon/ir/expr.h"
#include "tenon/ir/script/printer.h"
#include "tenon/ir/stmt.h"
#include "tenon/tests/schedule_fixture.h"
#include "tenon/tests/support.h"

namespace tenon {
namespace {

using testing::HasSubstr;

class PackPrimitivesTest : public ScheduleFixture {
 protected:
  void SetUp() override {
    std::tie(tile_, lane_) = Must(schedule_.Split(Loop("j"), 4));
    ASSERT_EQ(MessageOf(schedule_.Reorder({tile_, Loop("k"), lane_})), "ok");
  }

  Var tile_;
  Var lane_;
};

TEST_F(PackPrimitivesTest, APackedReadTakesItsCastAlong) {
  ASSERT_EQ(MessageOf(schedule_.Reorder({tile_, Loop("i")})), "ok");
  Must(schedule_.CacheReadPacked("C", BufferAt(1), tile_));
  EXPECT_THAT(Body(), testing::AllOf(HasSubstr("W_packed = T.decl_buffer((n, 4), \"float32\""),
                                     HasSubstr("* W_packed[vk, vj_1]")));
}

TEST_F(PackPrimitivesTest, TheLayoutListsTheLoopsOfTheRead) {
  EXPECT_THAT(MessageOf(schedule_.CacheReadPacked("C", BufferAt(1), tile_, {lane_})),
              HasSubstr("fits the layout"));
  Must(schedule_.CacheReadPacked("C", BufferAt(1), tile_, {lane_, Loop("k")}));
  EXPECT_THAT(Body(), HasSubstr("W_packed = T.decl_buffer((4, n)"));
}

TEST_F(PackPrimitivesTest, APaddedTileHasNoGuard) {
  EXPECT_EQ(Must(schedule_.CacheWritePacked("C", tile_, /*pad=*/true)).size(), 1);
  Must(schedule_.CacheReadPacked("C", BufferAt(1), Loop("i")));
  const Block& block = *BlockNamed(schedule_.func(), "C").As<Block>();
  EXPECT_FALSE(block.predicate);
  EXPECT_THAT(ToScript(block.body), testing::Not(HasSubstr("if_then_else")));
}

TEST_F(PackPrimitivesTest, APartOfAReductionInitializesOrLoadsItsTile) {
  Use("def f(A: T.Buffer((4, 6)), B: T.Buffer(4)):\n for k, i in T.grid(6, 4):\n  with "
      "T.block('B'):\n   vk, vi = T.axis.remap('RS', [k, i])\n   with T.init(): B[vi] = 1\n   "
      "B[vi] += A[vi, vk]");
  EXPECT_EQ(Must(schedule_.CacheWritePacked("B", Loop("k"), false)).size(), 3);
}

TEST_F(PackPrimitivesTest, AReductionThatMayBeEmptyMustBeDecomposedFirst) {
  EXPECT_THAT(MessageOf(schedule_.CacheWritePacked("C", Loop("k"), false)),
              HasSubstr("decompose it first"));
  Must(schedule_.DecomposeReduction("C", Loop("k")));
  EXPECT_EQ(Must(schedule_.CacheWritePacked("C", Loop("k"), false)).size(), 2);
}

TEST_F(PackPrimitivesTest, ANarrowerTypeMustHoldEveryValue) {
  Use("def f(A: T.Buffer((4, 6), 'int16'), B: T.Buffer(4, 'int32')):\n for i, k in T.grid(4, 6): "
      "B[i] += T.int32(A[i, k]) * 3");
  EXPECT_THAT(Try("sch.cache_read_packed('B', 'A', at=sch.get_loop('i'), dtype='int8')"),
              testing::HasSubstr("not known to fit int8"));
  EXPECT_EQ(Try("sch.cache_read_packed('B', 'A', at=sch.get_loop('i'), dtype='int16')"), "ok");
  // The product would not fit, so it stays out of the copy.
  EXPECT_THAT(Body(), testing::HasSubstr("A_packed[vk]) * 3"));
}

TEST_F(PackPrimitivesTest, ATileOfARunTimeSizeIsNoLargerThanThat) {
  Use("def f(a: T.handle, B: T.Buffer(4)):\n n = T.int32()\n A = T.match_buffer(a, n)\n"
      " for i, k in T.grid(4, n): B[i] += A[k]");
  ASSERT_EQ(Try("sch.split(sch.get_loop('k'), [None, 3])\n"
                "sch.cache_read_packed('B', 'A', at=sch.get_loop('i'))"),
            "ok");
  EXPECT_THAT(Body(),
              testing::HasSubstr("A_packed = T.decl_buffer(((T.Cast(\"int64\", n) + 2) // 3, 3)"));
}

TEST_F(PackPrimitivesTest, ATileThatIsOnlyWrittenIsNotLoaded) {
  EXPECT_EQ(Must(schedule_.CacheWritePacked("D", Loop("y"), false)).size(), 1);
}

TEST_F(PackPrimitivesTest, ATileThatIsNeverUpdatedIsNotCopied) {
  Use(R"(
def f(a: T.handle, B: T.Buffer(1)):
    n = T.int32()
    A = T.match_buffer(a, (n,))
    S = T.alloc_buffer(1)
    if n > 0: S[0] = 1
    for once, k in T.grid(1, n):
        S[0] += A[k]
    if n > 0: B[0] = S[0]
)");
  EXPECT_EQ(Try("sch.cache_write_packed('S', at=sch.get_loop('once'))"), "ok");
}

TEST_F(PackPrimitivesTest, PaddingReadsNothingThatOnlyTheGuardKeepsInRange) {
  Use(R"(
def f(a: T.handle, B: T.Buffer((2, 4))):
    n = T.int32()
    A = T.match_buffer(a, (n,))
    for i, j in T.grid(2, 4):
        with T.block("B"):
            vi, vj = T.axis.remap("SS", [i, j])
            T.where(j < n)
            B[vi, vj] = A[0]
)");
  EXPECT_EQ(Try("sch.cache_write_packed('B', at=sch.get_loop('i'), pad=True)"), "ok");
  EXPECT_THAT(Body(), HasSubstr("T.if_then_else("));
}

TEST_F(PackPrimitivesTest, AReadLeavesOnlyAConditionThatItDoesNotNeed) {
  Use(R"(
def f(A: T.Buffer(4), W: T.Buffer(3), V: T.Buffer(2), B: T.Buffer(4)):
    for i, r in T.grid(4, 3):
        with T.block("B"):
            vi, vr = T.axis.remap("SR", [i, r])
            B[vi] += T.if_then_else(vi + vr < 2, A[vi + vr] * W[vr] * V[vr], T.float32(0))
)");
  EXPECT_THAT(Try("sch.cache_read_packed('B', 'V', at=None, layout=[sch.get_loop('r')])"),
              HasSubstr("fits the layout"));
  EXPECT_EQ(Try("sch.cache_read_packed('B', 'W', at=None, layout=[sch.get_loop('r')])"), "ok");
}

}  // namespace
}  // namespace tenon
