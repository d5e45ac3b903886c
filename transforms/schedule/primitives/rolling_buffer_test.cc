#include "tenon/transforms/schedule/primitives/rolling_buffer.h"

#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "tenon/tests/schedule_fixture.h"

namespace tenon {
namespace {

using testing::HasSubstr;
using RollingBufferTest = ScheduleFixture;

TEST_F(RollingBufferTest, KeepsAWindowOfAReductionsResults) {
  ASSERT_EQ(Try("sch.compute_at('C', sch.split(sch.get_loop('x'), [None, "
                "4])[0])\nsch.rolling_buffer('C')"),
            "ok");
  EXPECT_THAT(Body(), HasSubstr("C[vi, vj % 5]"));
  EXPECT_THAT(Try("sch.parallel(sch.get_loop('x_0'))"), HasSubstr("cannot parallelize"));
}

TEST_F(RollingBufferTest, RefusesTilesThatDoNotOverlap) {
  EXPECT_THAT(Try("sch.rolling_buffer('C')"), HasSubstr("computed at a serial loop"));
  EXPECT_THAT(Try("sch.compute_at('C', sch.get_loop('y'))\nsch.rolling_buffer('C')"),
              HasSubstr("overlapping steps"));
}

}  // namespace
}  // namespace tenon
