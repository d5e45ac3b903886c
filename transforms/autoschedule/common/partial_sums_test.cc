#include "tenon/transforms/autoschedule/common/partial_sums.h"

#include <string_view>

#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "tenon/tests/support.h"
#include "tenon/transforms/autoschedule/common/nest.h"
#include "tenon/transforms/autoschedule/common/testing.h"
#include "tenon/transforms/schedule/schedule.h"

namespace tenon::autoschedule {
namespace {

using testing::HasSubstr;

Schedule TwoSums(std::string_view term, std::string_view more = "") {
  return Schedule(WideFunc(absl::StrCat(R"(
def f(A: T.Buffer((4, 3, 8)), B: T.Buffer((6, 3, 8)), S: T.Buffer((6, 3)), C: T.Buffer((4, 6))):
    P = T.alloc_buffer((4, 3, 6))
    for i, b, j in T.grid(4, 3, 6):
        P[i, b, j] = 0
        for k in range(8): P[i, b, j] += A[i, b, k] * B[j, b, k]
    for i, j in T.grid(4, 6):
        C[i, j] = 0
        for b in range(3): C[i, j] += )",
                                        term, more)));
}

absl::StatusOr<PartialSums> OfSecondNest(const Schedule& schedule) {
  return PartialSums::Of(schedule, NestsOf(schedule)[1]);
}

TEST(PartialSumsTest, MatchesTheLoopsOfBothSums) {
  const Schedule schedule = TwoSums("P[i, b, j] * S[j, b]");
  const PartialSums partial = Must(OfSecondNest(schedule));
  const Nest outer = NestsOf(schedule)[1];
  EXPECT_EQ(partial.nest.BlockName(), "P");
  EXPECT_EQ(partial.PositionOf(outer.loops[1].var), 2);
  EXPECT_EQ(partial.PositionOf(outer.loops[2].var), 1);
}

TEST(PartialSumsTest, EachMustBeReadJustOnce) {
  for (const Schedule& schedule :
       {TwoSums("P[0, b, j]"), TwoSums("P[i, b, j] * P[i, 2 - b, j]"),
        TwoSums("P[i, b, j]", "\n    for j in range(6): S[j, 0] = P[0, 0, j]")})
    EXPECT_THAT(MessageOf(OfSecondNest(schedule)), HasSubstr("does not add up"));
}

}  // namespace
}  // namespace tenon::autoschedule
