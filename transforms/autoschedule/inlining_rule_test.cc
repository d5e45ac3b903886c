#include "tenon/transforms/autoschedule/inlining_rule.h"

#include <string_view>

#include "absl/strings/str_cat.h"
#include "gtest/gtest.h"
#include "tenon/tests/support.h"
#include "tenon/transforms/autoschedule/testing.h"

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

}  // namespace
}  // namespace tenon::autoschedule
