#include "tenon/transforms/schedule/primitives/rfactor.h"

#include <string_view>

#include "absl/strings/str_cat.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "tenon/tests/schedule_fixture.h"

namespace tenon {
namespace {

using testing::HasSubstr;
using RFactorTest = ScheduleFixture;

TEST_F(RFactorTest, FreesAReductionLoopToBeParallel) {
  EXPECT_EQ(Try(R"(
outer, inner = sch.split(sch.get_loop("k"), [None, 4])
partial = sch.rfactor(inner, factor_axis=-1)
sch.parallel(sch.get_loops(partial)[3])
)"),
            "ok");
  EXPECT_THAT(Body(), HasSubstr("((7, 10, 4)"));
}

TEST_F(RFactorTest, RefusesASpatialLoopOrAnOrderThatMatters) {
  EXPECT_THAT(Try("sch.rfactor(sch.get_loop('j'), 0)"), HasSubstr("not a reduction loop"));
  constexpr std::string_view kLoop =
      "def f(A: T.Buffer(8), S: T.Buffer(())):\n for k in range(8): S[()] = ";
  Use(absl::StrCat(kLoop, "A[k] - S[()]"));
  EXPECT_THAT(Try("sch.rfactor(sch.get_loop('k'), 0)"), HasSubstr("associative and commutative"));
  Use(absl::StrCat(kLoop, "A[k] + S[()]"), /*strict_fp=*/true);
  EXPECT_THAT(Try("sch.rfactor(sch.get_loop('k'), 0)"), HasSubstr("--strict-fp"));
}

}  // namespace
}  // namespace tenon
