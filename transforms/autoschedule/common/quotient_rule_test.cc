#include "tenon/transforms/autoschedule/common/quotient_rule.h"

#include <string_view>

#include "absl/strings/str_cat.h"
#include "gtest/gtest.h"
#include "tenon/ir/function.h"
#include "tenon/tests/support.h"
#include "tenon/transforms/autoschedule/common/contraction_roles.h"
#include "tenon/transforms/autoschedule/common/testing.h"
#include "tenon/transforms/schedule/schedule.h"

namespace tenon::autoschedule {
namespace {

PrimFunc Flat(std::string_view loops) {
  return Func(absl::StrCat(
      "def f(A: T.Buffer(70, 'int32'), B: T.Buffer(70, 'int32'), C: T.Buffer(100, 'int32')):\n ",
      loops));
}

TEST(QuotientRuleTest, UncoversAProductInFlatIndices) {
  const PrimFunc func = Flat(
      "for t in range(100):\n  C[t] = 0\n  for k in range(7): C[t] += A[t // 10 * 7 + k] * B[k * "
      "10 + t % 10]");
  Schedule schedule(func);
  EXPECT_FALSE(IsContraction(NestsOf(schedule)[0]));
  ASSERT_TRUE(SplitAtQuotient(schedule, NestsOf(schedule)[0]));
  EXPECT_TRUE(IsContraction(NestsOf(schedule)[0]));
  EXPECT_FALSE(SplitAtQuotient(schedule, NestsOf(schedule)[0]));
  ExpectSameMeaning(func, schedule.func());
}

TEST(QuotientRuleTest, LeavesWhatShufflesServeOrNoSplitDivides) {
  for (const char* loops :
       {"for t in range(100): C[t] = A[t // 2]", "for t in range(100): C[t] = A[t % 7]"}) {
    Schedule schedule(Flat(loops));
    EXPECT_FALSE(SplitAtQuotient(schedule, NestsOf(schedule)[0])) << loops;
  }
}

}  // namespace
}  // namespace tenon::autoschedule
