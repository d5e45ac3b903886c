#include "tenon/transforms/autoschedule/common/vector_plan.h"

#include <optional>
#include <string>
#include <string_view>

#include "absl/strings/str_cat.h"
#include "gtest/gtest.h"
#include "tenon/tests/support.h"
#include "tenon/transforms/autoschedule/common/testing.h"

namespace tenon::autoschedule {
namespace {

// As "vector:width", and then "loop:count" for each unrolled loop.
std::string Plan(std::string_view body, bool strict_fp = false) {
  const Schedule schedule(Func(absl::StrCat(
      "def f(A: T.Buffer((64, 64)), B: T.Buffer((64, 64)), C: T.Buffer((64, 64))):\n ", body)));
  const std::optional<VectorPlan> plan =
      PlanVectors(NestsOf(schedule)[0], TinyMachine(), strict_fp);
  if (!plan) return "none";
  std::string text = absl::StrCat(plan->vector.var.name(), ":", plan->width);
  for (const auto& [loop, count] : plan->unrolled)
    absl::StrAppend(&text, " ", loop.var.name(), ":", count);
  return text;
}

TEST(VectorPlanTest, TheContiguousLoopIsTheVector) {
  EXPECT_EQ(Plan("for j, i in T.grid(64, 64): C[i, j] = A[i, j]"), "j:4");
}

TEST(VectorPlanTest, ATranspositionGoesBySquares) {
  EXPECT_EQ(Plan("for i, j in T.grid(64, 64): C[i, j] = A[j, i]"), "j:4 i:4");
}

TEST(VectorPlanTest, AReductionHasSeveralAccumulatorsUnlessItsOrderMatters) {
  constexpr std::string_view kSum = "for k in range(64): C[0, 0] += A[0, k]";
  EXPECT_EQ(Plan(kSum), "k:16");
  EXPECT_EQ(Plan(kSum, /*strict_fp=*/true), "none");
}

TEST(VectorPlanTest, RowsThatShareReadsGoTogether) {
  EXPECT_EQ(Plan("for i, k in T.grid(64, 64): C[0, i] += A[i, k] * B[0, k]"), "k:4 i:8");
  EXPECT_EQ(Plan("for i, j in T.grid(60, 64): C[i, j] = A[i, j] + A[i + 1, j]"), "j:4 i:4");
}

TEST(VectorPlanTest, SeveralVectorsGoThroughAMathsFunctionTogether) {
  EXPECT_EQ(Plan("for i, j in T.grid(64, 64): C[i, j] = T.exp(A[i, j])"), "j:32");
}

}  // namespace
}  // namespace tenon::autoschedule
