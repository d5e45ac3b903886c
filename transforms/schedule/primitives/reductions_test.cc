#include "tenon/transforms/schedule/primitives/reductions.h"

#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "tenon/ir/expr.h"
#include "tenon/tests/schedule_fixture.h"
#include "tenon/tests/support.h"

namespace tenon {
namespace {

using testing::HasSubstr;
using ReductionPrimitivesTest = ScheduleFixture;

TEST_F(ReductionPrimitivesTest, DecomposesAtOrAboveTheReduction) {
  const auto [outer, inner] = Must(schedule_.Split(Loop("k"), 4));
  EXPECT_THAT(MessageOf(schedule_.DecomposeReduction("C", inner)),
              HasSubstr("every reduction loop at or inside"));
  EXPECT_EQ(Must(schedule_.DecomposeReduction("C", Loop("j"))), "C_init");
  EXPECT_EQ(Must(schedule_.LoopsOf("C_init")).size(), 2);
  EXPECT_THAT(Body(), testing::Not(HasSubstr("T.init")));
}

TEST_F(ReductionPrimitivesTest, PartialResultsFreeALoopOfItsDependence) {
  const Var lane = Must(schedule_.Split(Loop("k"), 4)).second;
  EXPECT_FALSE(schedule_.Parallel(lane).ok());
  EXPECT_THAT(Must(schedule_.SplitAccumulator("C", lane)),
              testing::ElementsAre("C_partial_init", "C_combine"));
  EXPECT_EQ(MessageOf(schedule_.Parallel(lane)), "ok");
}

TEST_F(ReductionPrimitivesTest, KeepTheLatestHasNoPartialResults) {
  Use("def f(S: T.Buffer(1)):\n for k in range(100): S[0] = k");
  EXPECT_THAT(MessageOf(schedule_.SplitAccumulator("S", Loop("k"))),
              HasSubstr("cannot be reordered"));
}

}  // namespace
}  // namespace tenon
