#include "tenon/transforms/autoschedule/common/nest.h"

#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "tenon/tests/support.h"
#include "tenon/transforms/schedule/schedule.h"

namespace tenon::autoschedule {
namespace {

TEST(NestTest, AClampedIndexMovesAsItDoesAwayFromTheEdge) {
  const Schedule schedule(Func(
      "def f(A: T.Buffer(8), B: T.Buffer(8)):\n for i in range(8): B[i] = A[T.max(i - 1, 0)]"));
  const Nest nest = Must(Nest::Around(schedule, "B"));
  EXPECT_EQ(StrideOf(nest.accesses[0], nest.loops[0].var), Stride::kUnit);
}

TEST(NestTest, ATileHasNoMoreLoopsThanItsBlock) {
  Schedule schedule(Func("def f(A: T.Buffer(8)):\n for i in range(8): A[i] = 0"));
  EXPECT_THAT(MessageOf(ExpandTiles(schedule, {"A"}, 2)), testing::HasSubstr("too few loops"));
  EXPECT_EQ(MessageOf(ExpandTiles(schedule, {"A"}, 1)), "ok");
}

}  // namespace
}  // namespace tenon::autoschedule
