#include "tenon/transforms/schedule/primitives/pad_einsum.h"

#include "absl/strings/str_cat.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "tenon/tests/schedule_fixture.h"

namespace tenon {
namespace {

using testing::HasSubstr;
using PadEinsumTest = ScheduleFixture;

std::string RowReduction(std::string_view update) {
  return absl::StrCat(
      "def f(A: T.Buffer((3, 3)), S: T.Buffer(3)):\n for i in range(3):\n  S[i] = 0\n"
      "  for k in range(3): ",
      update);
}

TEST_F(PadEinsumTest, PadsConstantAndSymbolicAxesSoThatSplitsDivide) {
  ASSERT_EQ(Try("sch.pad_einsum('C', [4, 4, 8])"), "ok");
  EXPECT_THAT(Body(), HasSubstr("T.grid(8, 12, (n + 7) // 8 * 8)"));
  EXPECT_EQ(Try("for_ = sch.get_loops('C')\nsch.split(for_[2], [None, 8], tail='refuse')"), "ok");
}

TEST_F(PadEinsumTest, PadsAFormulaWholeUnlessItsFactorsAllMove) {
  for (const char* update : {"S[i] += A[i, k] * A[i, k]", "S[i] += A[i, k] * (1 / (A[i, i] * 0))",
                             "S[i] += T.exp(A[0, k]) * A[k, k]"}) {
    Use(RowReduction(update));
    EXPECT_EQ(Try("sch.pad_einsum('S', [1, 4])"), "ok") << update;
  }
}

TEST_F(PadEinsumTest, KeepsAFusedProductFused) {
  Use(RowReduction("S[i] = T.fma(A[i, k], A[k, i], S[i])"), /*strict_fp=*/true);
  EXPECT_EQ(Try("sch.pad_einsum('S', [1, 4])"), "ok");
  EXPECT_THAT(Body(), HasSubstr("T.fma(A_pad"));
}

TEST_F(PadEinsumTest, RefusesWhatAZeroWouldChange) {
  EXPECT_THAT(Try("sch.pad_einsum('C', [4, 4])"), HasSubstr("each of its 3 axes"));
  for (const char* update :
       {"S[i] = T.max(S[i], A[i, k])", "S[i] += A[i, k] + 1", "S[i] += A[i, i]"}) {
    Use(RowReduction(update));
    EXPECT_THAT(Try("sch.pad_einsum('S', [1, 4])"), HasSubstr("cannot pad 'S'")) << update;
  }
}

}  // namespace
}  // namespace tenon
