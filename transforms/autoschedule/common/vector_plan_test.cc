#include "tenon/transforms/autoschedule/common/vector_plan.h"

#include <string_view>

#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "tenon/tests/support.h"
#include "tenon/transforms/autoschedule/common/testing.h"

namespace tenon::autoschedule {
namespace {

// Of float32, in a vector of TinyMachine.
constexpr int kLanes = 4;

absl::StatusOr<VectorPlan> Plan(std::string_view body, bool strict_fp = false) {
  return PlanVectors(NestsOf(Schedule(MatrixFunc(body, 64)))[0], TinyMachine(), strict_fp);
}

TEST(VectorPlanTest, TheContiguousLoopIsTheVector) {
  const VectorPlan plan = Must(Plan("for j, i in T.grid(N, N): C[i, j] = A[i, j]"));
  EXPECT_EQ(plan.vector.var.name(), "j");
  EXPECT_EQ(plan.width % kLanes, 0);
  EXPECT_TRUE(plan.unrolled.empty());
}

TEST(VectorPlanTest, ATranspositionGoesBySquares) {
  const VectorPlan plan = Must(Plan("for i, j in T.grid(N, N): C[i, j] = A[j, i]"));
  EXPECT_TRUE(plan.transposes);
  ASSERT_EQ(plan.unrolled.size(), 1);
  EXPECT_EQ(plan.unrolled[0].count, plan.width);
}

TEST(VectorPlanTest, AReductionHasSeveralAccumulatorsUnlessItsOrderMatters) {
  constexpr std::string_view kSum = "for k in range(N): C[0, 0] += A[0, k]";
  EXPECT_GE(Must(Plan(kSum)).width, 2 * kLanes);
  EXPECT_THAT(MessageOf(Plan(kSum, /*strict_fp=*/true)), testing::HasSubstr("in order"));
}

TEST(VectorPlanTest, RowsThatShareReadsGoTogetherAndFitTheRegisters) {
  for (const char* body : {"for i, k in T.grid(N, N): C[0, i] += A[i, k] * B[0, k]",
                           "for i, j in T.grid(60, N): C[i, j] = A[i, j] + A[i + 1, j]"}) {
    SCOPED_TRACE(body);
    const VectorPlan plan = Must(Plan(body));
    ASSERT_EQ(plan.unrolled.size(), 1);
    const auto& [loop, count] = plan.unrolled[0];
    EXPECT_EQ(loop.var.name(), "i");
    EXPECT_GT(count, 1);
    EXPECT_LT(count * plan.width / kLanes, TinyMachine().cpu.vector_registers);
  }
}

TEST(VectorPlanTest, SeveralVectorsGoThroughAMathsFunctionTogether) {
  EXPECT_GE(Must(Plan("for i, j in T.grid(N, N): C[i, j] = T.exp(A[i, j])")).width, 2 * kLanes);
}

}  // namespace
}  // namespace tenon::autoschedule
