#include "tenon/transforms/schedule/primitives/pad_einsum.h"

#include "absl/strings/str_cat.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "tenon/tests/schedule_fixture.h"

namespace tenon {
namespace {

using testing::HasSubstr;
using PadEinsumTest = ScheduleFixture;

TEST_F(PadEinsumTest, PadsConstantAndSymbolicAxesSoThatSplitsDivide) {
  ASSERT_EQ(Try("sch.pad_einsum('C', [4, 4, 8])"), "ok");
  EXPECT_THAT(Body(), HasSubstr("T.grid(8, 12, (n + 7) // 8 * 8)"));
  EXPECT_EQ(Try("for_ = sch.get_loops('C')\nsch.split(for_[2], [None, 8], tail='refuse')"), "ok");
}

TEST_F(PadEinsumTest, RefusesWhatAZeroWouldChange) {
  EXPECT_THAT(Try("sch.pad_einsum('C', [4, 4])"), HasSubstr("each of its 3 axes"));
  for (const char* update :
       {"S[i] = T.max(S[i], A[i, k])", "S[i] += A[i, k] + 1", "S[i] += A[i, k] * A[i, i]"}) {
    Use(
        absl::StrCat("def f(A: T.Buffer((3, 3)), S: T.Buffer(3)):\n for i in range(3):\n  S[i] = "
                     "0\n  for k in range(3): ",
                     update));
    EXPECT_THAT(Try("sch.pad_einsum('S', [1, 4])"), HasSubstr("cannot pad 'S'")) << update;
  }
}

}  // namespace
}  // namespace tenon
