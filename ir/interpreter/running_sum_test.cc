#include "tenon/ir/interpreter/running_sum.h"

#include <string>
#include <string_view>

#include "absl/strings/str_cat.h"
#include "gtest/gtest.h"
#include "tenon/ir/function.h"
#include "tenon/ir/interpreter/rounding_error.h"
#include "tenon/tests/support.h"

namespace tenon {
namespace {

// The terms are 2^24 and then ones, each of which a float32 would drop.
std::string SumWith(std::string_view also, FloatRules rules = {}) {
  const PrimFunc func = Func(absl::StrCat(R"(
def f(S: T.Buffer(2)):
    S[0] = 16777216
    S[1] = 0
    for k in range(8):
        S[0] += 1.0
)",
                                          also));
  return absl::StrCat(std::stod(Interpreted(func, {}, rules)) - 16777216);
}

TEST(RunningSumTest, ASumRoundsOnce) { EXPECT_EQ(SumWith(""), "8"); }

TEST(RunningSumTest, ASumThatIsReadOnTheWayRoundsAsWritten) {
  EXPECT_EQ(SumWith("        S[1] = S[0]\n"), "0");
}

TEST(RunningSumTest, StrictRulesRoundAsWritten) {
  EXPECT_EQ(SumWith("", {.strict_fp = true}), "0");
}

}  // namespace
}  // namespace tenon
