#include "tenon/transforms/autoschedule/common/reshaping.h"

#include <string_view>

#include "absl/strings/str_cat.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "tenon/ir/function.h"
#include "tenon/tests/schedule_fixture.h"
#include "tenon/tests/support.h"
#include "tenon/transforms/autoschedule/common/testing.h"

namespace tenon::autoschedule {
namespace {

using testing::IsEmpty;
using testing::SizeIs;

class ReshapingTest : public ScheduleFixture {
 protected:
  Nest Start(std::string_view loops) {
    Use(
        absl::StrCat("def f(A: T.Buffer(64, 'int32'), B: T.Buffer(64, 'int32'), P: T.Buffer((20, "
                     "3), 'int32')):\n ",
                     loops));
    return NestsOf(schedule_)[0];
  }
};

TEST_F(ReshapingTest, AShortRowIsFusedOnlyIfTheNextContinuesIt) {
  EXPECT_TRUE(WithShortLoopFused(
      schedule_, Start("for i, c in T.grid(20, 3): P[i, c] = A[3 * i + c]"), TinyMachine()));
  EXPECT_FALSE(WithShortLoopFused(schedule_, Start("for i, c in T.grid(20, 3): P[i, c] = A[i]"),
                                  TinyMachine()));
}

TEST_F(ReshapingTest, AConcatenationGetsALoopForEachArm) {
  const Nest nest =
      Start("for i in range(64): B[i] = A[i + 9] if i < 20 else (7 if i < 45 else A[i - 45])");
  EXPECT_THAT(Must(SplitAtConditions(schedule_, nest)), SizeIs(3));
}

TEST_F(ReshapingTest, ATriangleBecomesARectangle) {
  const Nest nest = Start("for i in range(20):\n  for j in range(i, 30): B[j] += A[i]");
  EXPECT_THAT(nest.SlantedLoops(), SizeIs(1));
  ASSERT_EQ(MessageOf(MakeRectangular(schedule_, nest)), "ok");
  EXPECT_THAT(NestsOf(schedule_)[0].SlantedLoops(), IsEmpty());
}

TEST_F(ReshapingTest, TheOverlapOfAScatterMovesOutOfTheWay) {
  const Nest nest = Start("for i, r in T.grid(30, 3): B[2 * i + r] += A[i] * P[0, r]");
  EXPECT_THAT(nest.IndependentLoops(), IsEmpty());
  const Var rest = Must(MoveOverlapsOut(schedule_, nest));
  EXPECT_THAT(Must(Nest::At(schedule_, rest)).IndependentLoops(), SizeIs(1));
}

TEST_F(ReshapingTest, EachStageOfAButterflyGetsConstantIndices) {
  const Nest nest =
      Start("for s, k in T.grid(5, 16): B[(k >> s << (s + 1)) + (k & ((1 << s) - 1))] += A[k]");
  EXPECT_THAT(Must(SpellOutShifts(schedule_, nest)), SizeIs(5));
  EXPECT_THAT(Body(), testing::Not(testing::HasSubstr("shift")));
}

TEST_F(ReshapingTest, ALoopIsDistributedUnlessAValueFlowsBackwards) {
  Start("for i in range(1, 64):\n  A[i] = i\n  B[i] = A[i - 1]");
  EXPECT_THAT(Must(DistributeAll(schedule_, Loop("i"))), SizeIs(2));
  Start("for i in range(1, 64):\n  B[i] = A[i - 1]\n  A[i] = B[i] + 1");
  EXPECT_FALSE(DistributeAll(schedule_, Loop("i")).ok());
}

}  // namespace
}  // namespace tenon::autoschedule
