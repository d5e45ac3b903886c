#include "tenon/transforms/schedule/primitives/layouts.h"

#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "tenon/tests/schedule_fixture.h"

namespace tenon {
namespace {

using testing::HasSubstr;
using LayoutPrimitivesTest = ScheduleFixture;

TEST_F(LayoutPrimitivesTest, ALayoutMayTileWithPadding) {
  EXPECT_EQ(Try("sch.transform_layout('C', 'C', lambda i, j: (j // 4, i, j % 4))"), "ok");
  EXPECT_THAT(Body(), HasSubstr("((3, 7, 4)"));
  EXPECT_EQ(Try("sch.transform_layout('B', 'B', lambda i, j: (j, 6 - i))"), "ok");
}

TEST_F(LayoutPrimitivesTest, RefusesAMapThatLosesElementsOrAnArgument) {
  EXPECT_THAT(Try("sch.transform_layout('C', 'C', lambda i, j: (i + j,))"),
              HasSubstr("keep its elements apart"));
  EXPECT_THAT(Try("sch.transform_layout('C', 'C', lambda i: (i,))"),
              HasSubstr("must take 2 indices"));
  EXPECT_THAT(Try("sch.transform_layout('D', 'D', lambda i, j: (j, i))"),
              HasSubstr("an argument's caller sees it"));
}

TEST_F(LayoutPrimitivesTest, RefusesAHintThatCouldNotBeFollowed) {
  EXPECT_THAT(Try("sch.storage_align('C', 0, 2, 8, 1)"), HasSubstr("it has 2 dimension(s)"));
  EXPECT_THAT(Try("sch.double_buffer('C')"), HasSubstr("must be computed at a serial loop"));
  EXPECT_THAT(Try("sch.prefetch('D', 'A', sch.get_loop('y'))"),
              HasSubstr("must be used in the loop"));
}

}  // namespace
}  // namespace tenon
