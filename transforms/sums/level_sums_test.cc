#include "tenon/transforms/sums/level_sums.h"

#include <cmath>
#include <string_view>

#include "absl/strings/str_cat.h"
#include "gtest/gtest.h"
#include "tenon/ir/function.h"
#include "tenon/tests/support.h"

namespace tenon {
namespace {

// What is left in S[0] by `loops` and then LevelSums, with each addition rounded as it is written.
double Levelled(std::string_view loops) {
  const PrimFunc func =
      WideFunc(absl::StrCat("def f(S: T.Buffer(2)):\n    S[0] = 0\n    S[1] = 0", loops));
  const PrimFunc levelled = LevelSums(func);
  ExpectSameMeaning(func, levelled);
  return std::stod(Interpreted(levelled, {}, {.strict_fp = true}));
}

// One accumulator would be off by 0.17.
constexpr double kTolerance = 0.005;

TEST(LevelSumsTest, KeepsTheErrorOfAnyNestSmall) {
  EXPECT_NEAR(Levelled(R"(
    for k in range(30000):
        S[0] += 0.1
)"),
              3000, kTolerance);
  EXPECT_NEAR(Levelled(R"(
    for a, b, c in T.grid(30, 50, 20):
        S[0] += 0.1
)"),
              3000, kTolerance);
  EXPECT_NEAR(Levelled(R"(
    for k, i in T.grid(30000, 2):
        S[i] += 0.1
)"),
              3000, kTolerance);
}

TEST(LevelSumsTest, AnInfinityStaysOne) {
  EXPECT_EQ(Levelled(R"(
    for k in range(1000):
        S[0] += 1.0 / T.float32(k)
)"),
            INFINITY);
}

TEST(LevelSumsTest, AShortSumOrARunningTotalIsLeftAlone) {
  const PrimFunc func = WideFunc(R"(
def f(A: T.Buffer(1000), S: T.Buffer(2), B: T.Buffer(1000)):
    for k in range(100):
        S[0] += A[k]
    for k in range(1000):
        S[1] += A[k]
        B[k] = S[1]
)");
  EXPECT_EQ(BodyOf(LevelSums(func)), BodyOf(func));
}

}  // namespace
}  // namespace tenon
