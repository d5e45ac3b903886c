#include "tenon/transforms/schedule/common/scopes.h"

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

TEST_F(ScopesTest, MemoryWhoseSizeDependsOnTheThreadIsNotShared) {
  Use(R"(
def f(A: T.Buffer(4), B: T.Buffer(4)):
    for i in range(4):
        S = T.alloc_buffer(i + 1)
        S[i] = A[i]
        B[i] = S[i]
)");
  ASSERT_EQ(Try("sch.bind(sch.get_loop('i'), 'threadIdx.x')\nsch.set_scope('S', 'S', 'shared')"),
            "ok");
  EXPECT_THAT(Body(), testing::HasSubstr("unplaced.shared"));
}

}  // namespace
}  // namespace tenon
