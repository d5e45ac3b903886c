#include <string_view>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "gtest/gtest.h"
#include "tenon/codegen/llvm/codegen.h"
#include "tenon/codegen/llvm/cpu.h"
#include "tenon/tests/support.h"

namespace tenon {
namespace {

// The kernels' tests run these, with divisors that have no reciprocal too.
bool Multiplies(std::string_view value, const LlvmOptions& options = {}) {
  const PrimFunc func = WideFunc(
      absl::StrCat("def f(A: T.Buffer(64), B: T.Buffer(64), d: T.float32):\n for i in range(8):\n"
                   "  x = A[T.Ramp(i * 8, 1, 8)]\n  B[T.Ramp(i * 8, 1, 8)] = ",
                   value));
  return absl::StrContains(
      Must(GenerateLlvm({{func, Must(DescribeCpu("x86-64-v3"))}}, options, LlvmOutput::kIr)),
      "fmul");
}

TEST(ReciprocalsTest, TheDivisorMustStayTheSame) {
  EXPECT_TRUE(Multiplies("x / d + 1"));
  EXPECT_TRUE(Multiplies("x / 3"));
  EXPECT_FALSE(Multiplies("x / 3e38"));
  EXPECT_FALSE(Multiplies("x / A[i]"));
  EXPECT_FALSE(Multiplies("d / x"));
}

TEST(ReciprocalsTest, AQuotientThatIsRoundedOrComparedStaysExact) {
  EXPECT_FALSE(Multiplies("T.floor(x / d + 0.5)"));
  EXPECT_FALSE(Multiplies("x // d"));
  EXPECT_FALSE(Multiplies("T.Select(x / d < 1, x, x + 1)"));
}

TEST(ReciprocalsTest, StrictArithmeticDivides) {
  EXPECT_FALSE(Multiplies("x / d", {.strict_fp = true}));
}

}  // namespace
}  // namespace tenon
