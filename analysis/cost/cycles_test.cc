#include "tenon/analysis/cost/cycles.h"

#include <string_view>

#include "absl/strings/str_cat.h"
#include "gtest/gtest.h"
#include "tenon/tests/support.h"

namespace tenon {
namespace {

// The model serves to rank plans, so these tests compare its answers and pin none.
double Cycles(std::string_view loops) {
  return EstimateCycles(
      WideFunc(
          absl::StrCat("def f(A: T.Buffer((2048, 2048)), X: T.Buffer(2048), Y: T.Buffer(2048), "
                       "I: T.Buffer(2048, 'int32')):\n ",
                       loops))
          .body,
      {.vector_bytes = 32, .threads = 2});
}

double InVectors(std::string_view store) {
  return Cycles(absl::StrCat(
      "for s in range(64):\n  for l in T.vectorized(8):\n   i = s * 8 + l\n   ", store));
}

TEST(CyclesTest, AdjacentLanesBeatStridesWhichBeatGathers) {
  EXPECT_LT(4 * InVectors("Y[i] = X[i] * 2"), Cycles("for i in range(512): Y[i] = X[i] * 2"));
  EXPECT_LT(InVectors("Y[i] = X[i]"), InVectors("Y[i] = X[2 * i]"));
  EXPECT_LT(InVectors("Y[i] = X[2 * i]"), InVectors("Y[i] = X[I[i]]"));
}

TEST(CyclesTest, WorkThatIsRepeatedOrCanLeaveTheLoopCountsOnce) {
  const double once = InVectors("Y[i] = T.exp(X[i])");
  EXPECT_LT(InVectors("Y[i] = T.exp(X[i]) + T.exp(X[i])"), 1.2 * once);
  EXPECT_LT(2 * InVectors("Y[i] = T.exp(X[0])"), once);
}

TEST(CyclesTest, ARecurrenceWaitsForItsLastResult) {
  EXPECT_LT(3 * Cycles("for i in range(2000): Y[i + 1] = X[i] * 3 + 1"),
            Cycles("for i in range(2000): Y[i + 1] = Y[i] * 3 + 1"));
}

TEST(CyclesTest, GoingDownColumnsMissesTheCache) {
  EXPECT_LT(2 * Cycles("for i, j in T.grid(2048, 2048): A[i, j] = 0"),
            Cycles("for j, i in T.grid(2048, 2048): A[i, j] = 0"));
}

TEST(CyclesTest, ThreadsRepayTheirStartOnlyOnEnoughWork) {
  EXPECT_LT(Cycles("for i in T.parallel(2048): Y[i] = T.exp(X[i])"),
            Cycles("for i in range(2048): Y[i] = T.exp(X[i])"));
  EXPECT_GT(Cycles("for i in T.parallel(2048): Y[i] = X[i]"),
            Cycles("for i in range(2048): Y[i] = X[i]"));
}

}  // namespace
}  // namespace tenon
