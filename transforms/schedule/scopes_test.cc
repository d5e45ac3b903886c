#include "tenon/transforms/schedule/scopes.h"

#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "tenon/tests/schedule_fixture.h"

namespace tenon {
namespace {

using testing::HasSubstr;
using ScopesTest = ScheduleFixture;

TEST_F(ScopesTest, AScopeWaitsUntilThreadsWouldSeeWhatTheyShould) {
  ASSERT_EQ(Try("sch.bind(sch.get_loop('y'), 'blockIdx.x')\nsch.set_scope('C', 0, 'shared')"),
            "ok");
  EXPECT_THAT(Body(), HasSubstr("scope=\"unplaced.shared\""));
  ASSERT_EQ(Try("sch.compute_at('C', sch.get_loop('y'))"), "ok");
  EXPECT_THAT(Body(), HasSubstr("scope=\"shared\""));
}

}  // namespace
}  // namespace tenon
