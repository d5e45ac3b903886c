#include "tenon/transforms/autoschedule/common/inlining_rule.h"

#include <string_view>

#include "absl/strings/str_cat.h"
#include "absl/strings/substitute.h"
#include "gtest/gtest.h"
#include "tenon/tests/support.h"
#include "tenon/transforms/autoschedule/common/testing.h"

namespace tenon::autoschedule {
namespace {

bool IsInlined(std::string_view formula, std::string_view reader) {
  const PrimFunc func =
      WideFunc(absl::StrCat("def f(A: T.Buffer((9, 9)), C: T.Buffer((9, 9))):\n S = "
                            "T.alloc_buffer((9, 9))\n for i, j in T.grid(9, 9): S[i, j] = ",
                            formula, "\n ", reader));
  Schedule schedule(func);
  InlineCheapStages(schedule, {});
  ExpectSameMeaning(func, schedule.func());
  return OutermostLoops(schedule).size() == 1;
}

TEST(InliningRuleTest, ACostlyFormulaIsNotRepeated) {
  EXPECT_TRUE(IsInlined("T.exp(A[i, j])", "for i, j in T.grid(9, 9): C[i, j] = S[i, j] * S[i, j]"));
  EXPECT_FALSE(
      IsInlined("T.exp(A[i, j])", "for i, j in T.grid(9, 8): C[i, j] = S[i, j] + S[i, j + 1]"));
}

TEST(InliningRuleTest, ACheapOneIsUnlessItTransposes) {
  constexpr std::string_view kStencil = "for i, j in T.grid(9, 8): C[i, j] = S[i, j] + S[i, j + 1]";
  EXPECT_TRUE(IsInlined("A[i, j] * 2", kStencil));
  EXPECT_FALSE(IsInlined("A[j, i] * 2", kStencil));
}

TEST(InliningRuleTest, AContractionWorksOutItsOperandsAsItPacksThemUnlessTheyCallMaths) {
  constexpr std::string_view kProduct =
      "for i, j, k in T.grid(9, 9, 9): C[i, j] += A[i, k] * S[k, j]";
  EXPECT_TRUE(IsInlined("A[i, j] / 3 + 1", kProduct));
  EXPECT_FALSE(IsInlined("T.exp(A[i, j])", kProduct));
}

TEST(InliningRuleTest, ALongerOneIsIfItIsRepeatedLittle) {
  constexpr std::string_view kMean = "(A[i, j] + A[i, 0] + A[0, j]) / 3";
  EXPECT_TRUE(
      IsInlined(kMean, "for i, j in T.grid(7, 9): C[i, j] = S[i, j] + S[i + 1, j] + S[i + 2, j]"));
  EXPECT_FALSE(
      IsInlined(kMean, "for i, j, r in T.grid(3, 9, 7): C[i, j] += S[i + r, j] * S[r, j]"));
}

TEST(InliningRuleTest, PaddingIsIfItsRowsAreWideAndTheWindowSmall) {
  const auto is_inlined = [](int width, int window) {
    const PrimFunc func = WideFunc(absl::Substitute(R"(
def f(A: T.Buffer($0), C: T.Buffer($0)):
  P = T.alloc_buffer($0 + $1)
  for i in range($0 + $1): P[i] = A[i - 1] if 1 <= i and i <= $0 else T.float32(0)
  for i, r in T.grid($0, $1): C[i] += P[i + r])",
                                                    width, window));
    Schedule schedule(func);
    InlineCheapStages(schedule, {});
    ExpectSameMeaning(func, schedule.func());
    return OutermostLoops(schedule).size() == 1;
  };
  EXPECT_TRUE(is_inlined(100, 5));
  EXPECT_FALSE(is_inlined(14, 5));
  EXPECT_FALSE(is_inlined(100, 25));
}

}  // namespace
}  // namespace tenon::autoschedule
