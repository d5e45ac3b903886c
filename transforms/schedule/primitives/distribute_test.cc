#include "tenon/transforms/schedule/primitives/distribute.h"

#include <string>
#include <string_view>

#include "absl/strings/str_cat.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "tenon/ir/expr.h"
#include "tenon/ir/stmt.h"
#include "tenon/tests/schedule_fixture.h"
#include "tenon/tests/support.h"

namespace tenon {
namespace {

using testing::HasSubstr;
using DistributeTest = ScheduleFixture;

std::string WithAccumulator(std::string_view first) {
  return absl::StrCat(
      "def f(A: T.Buffer((4, 5)), S: T.Buffer(4)):\n acc = T.alloc_buffer(1)\n for i in "
      "range(4):\n  ",
      first, "\n  for k in range(5): acc[0] += A[i, k]\n  S[i] = acc[0]");
}

TEST_F(DistributeTest, APrivateAccumulatorBecomesAnArray) {
  Use(WithAccumulator("acc[0] = 0"));
  EXPECT_THAT(MessageOf(schedule_.Distribute(Loop("i"))), HasSubstr("may meet"));
  const Buffer acc = StatementsOf(schedule_.func().body)[0].As<Allocate>()->buffer;
  ASSERT_EQ(MessageOf(schedule_.Privatize(acc, Loop("i"))), "ok");
  EXPECT_EQ(Must(schedule_.Distribute(Loop("i"))).size(), 2);
  EXPECT_THAT(Body(), HasSubstr("acc = T.decl_buffer((4, 1)"));
}

TEST_F(DistributeTest, ScratchThatOtherCodeSharesIsPrivateUnlessThatReadsWhatIsLeft) {
  const std::string nest = WithAccumulator("acc[0] = 0");
  Use(nest + "\n acc[0] = 5\n S[0] = acc[0]");
  EXPECT_EQ(Try("sch.privatize('acc', sch.get_loop('i'))\nsch.parallel(sch.get_loop('i'))"), "ok");
  Use(nest + "\n S[0] = acc[0]");
  EXPECT_THAT(Try("sch.privatize('acc', sch.get_loop('i'))"), HasSubstr("used outside the loop"));
}

TEST_F(DistributeTest, ARunningTotalIsNotPrivate) {
  Use(WithAccumulator("if i % 2 == 0: acc[0] = 0"));
  const Buffer acc = StatementsOf(schedule_.func().body)[0].As<Allocate>()->buffer;
  EXPECT_THAT(MessageOf(schedule_.Privatize(acc, Loop("i"))),
              HasSubstr("may read what another wrote"));
}

TEST_F(DistributeTest, ReductionsComeApartUnlessOneReadsAnother) {
  const std::string start =
      "def f(A: T.Buffer(4), S: T.Buffer(1), Q: T.Buffer(1)):\n for i in range(4):\n  S[0] += "
      "A[i]\n  Q[0] += ";
  Use(start + "S[0]");
  EXPECT_THAT(Try("sch.distribute(sch.get_loop('i'))"), HasSubstr("cannot distribute"));
  Use(start + "A[i] * A[i]");
  EXPECT_EQ(Try("sch.distribute(sch.get_loop('i'))"), "ok");
}

}  // namespace
}  // namespace tenon
