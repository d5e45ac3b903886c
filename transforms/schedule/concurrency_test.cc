#include "tenon/transforms/schedule/concurrency.h"

#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "tenon/tests/schedule_fixture.h"

namespace tenon {
namespace {

using testing::HasSubstr;
using ConcurrencyTest = ScheduleFixture;

TEST_F(ConcurrencyTest, ALaterStepMayNotMakeAParallelLoopRace) {
  Use("def f(A: T.Buffer((5, 5))):\n for i, j in T.grid(4, 4): A[i + 1, j + 1] = A[i, j]");
  ASSERT_EQ(Try("sch.parallel(sch.get_loop('j'))"), "ok");
  EXPECT_THAT(Try("sch.reorder(sch.get_loop('j'), sch.get_loop('i'))"),
              HasSubstr("the loop over 'j' could not be parallel"));
}

TEST_F(ConcurrencyTest, ALoopOnTheSameAxisMayOnlyFillSharedMemory) {
  ASSERT_EQ(Try("sch.bind(sch.get_loop('y'), 'threadIdx.x')"), "ok");
  EXPECT_THAT(Try("sch.bind(sch.get_loop('x'), 'threadIdx.x')"),
              HasSubstr("it must only fill shared memory"));
  EXPECT_THAT(Try("sch.bind(sch.get_loop('x'), 'blockIdx.x')"),
              HasSubstr("inside a loop over threads"));
}

}  // namespace
}  // namespace tenon
