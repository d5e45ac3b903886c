#include "tenon/transforms/autoschedule/cpu/cpu_schedule.h"

#include <string>
#include <string_view>

#include "absl/strings/str_cat.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "tenon/ir/function.h"
#include "tenon/ir/stmt.h"
#include "tenon/ir/visit.h"
#include "tenon/tests/support.h"
#include "tenon/transforms/autoschedule/common/testing.h"
#include "tenon/transforms/lower/lower_blocks.h"
#include "tenon/transforms/lower/lower_init.h"
#include "tenon/transforms/schedule/schedule.h"
#include "tenon/transforms/vector/vectorize_remaining.h"

namespace tenon::autoschedule {
namespace {

using testing::HasSubstr;

CpuConfig Machine() { return {{.vector_bytes = 32}}; }

Schedule Scheduled(const PrimFunc& func) {
  Schedule schedule(func);
  ScheduleForCpu(schedule, Machine());
  return schedule;
}

TEST(CpuScheduleTest, ATriangularProductIsAContraction) {
  constexpr std::string_view kBody =
      "for i, k in T.grid(N, N):\n  for j in range(i + 1): C[i, j] += A[i, k] * A[j, k]";
  EXPECT_EQ(VerdictOf(Scheduled(MatrixFunc(kBody, 500)), "contraction"), "yes");
  ExpectSameMeaning(MatrixFunc(kBody), Scheduled(MatrixFunc(kBody)).func());
}

TEST(CpuScheduleTest, AGroupedProductKeepsItsTilesBesideOtherStages) {
  const auto grouped = [](int rows) {
    return WideFunc(absl::StrCat("N = ", rows, R"(
@T.prim_func
def f(A: T.Buffer((N, 4608)), W: T.Buffer((4608, 64)), Y: T.Buffer(N)):
 C = T.alloc_buffer((N, 4608))
 for i, j in T.grid(N, 4608):
  C[i, j] = 0
  for k in range(64): C[i, j] += A[i, j // 64 * 64 + k] * W[j, k]
 for i in range(N):
  Y[i] = 0
  for j in range(4608): Y[i] += C[i, j])"));
  };
  EXPECT_EQ(VerdictOf(Scheduled(grouped(3000)), "contraction"), "yes");
  ExpectSameMeaning(grouped(2), Scheduled(grouped(2)).func());
}

TEST(CpuScheduleTest, RecurrencesRunSideBySideInLanes) {
  constexpr std::string_view kBody = R"(s = T.alloc_buffer(1)
 for i, j in T.grid(N, N):
  s[0] = A[i, j]
  while s[0] < 9: s[0] = s[0] * s[0] + T.abs(B[i, j]) + 1
  C[i, j] = s[0])";
  const PrimFunc func = MatrixFunc(kBody, 40);
  const Schedule schedule = Scheduled(func);
  EXPECT_EQ(VerdictOf(schedule, "lanes"), "yes");
  ExpectSameMeaning(func, schedule.func());
}

TEST(CpuScheduleTest, SumsThatShareTheirWorkStayTogetherAndStillGetVectors) {
  const Schedule schedule = Scheduled(MatrixFunc(
      "for i, k in T.grid(N, N):\n  x = T.exp(A[i, k])\n  B[i, 0] += x\n  C[i, 0] += x * x", 1000));
  EXPECT_THAT(VerdictOf(schedule, "distribution"), HasSubstr("times as long as"));
  const PrimFunc code = VectorizeRemainingLoops(LowerBlocks(Must(LowerInit(schedule.func()))),
                                                Machine().cpu, /*strict_fp=*/false);
  EXPECT_TRUE(Contains<For>(code.body, [](const For& loop) {
    return loop.kind == LoopKind::kVectorized && Contains<Call>(loop.body);
  }));
}

TEST(CpuScheduleTest, ATypicalSizeDecidesWhichLoopBecomesTheVector) {
  const PrimFunc func = WideFunc(R"(
def f(a: T.handle, s: T.handle):
  m = T.int64(); n = T.int64()
  A = T.match_buffer(a, (m, n)); S = T.match_buffer(s, (m,))
  for i, j in T.grid(m, n): S[i] += T.exp(A[i, j])
)");
  const auto vector_for = [&](int n) {
    Schedule schedule(func);
    schedule.SetTypicalSizes({{{"m", 5000}, {"n", n}}});
    ScheduleForCpu(schedule, Machine());
    ExpectSameMeaning(func, schedule.func());
    std::string name;
    ForEach<For>(schedule.func().body, [&](const For& loop) {
      if (loop.kind == LoopKind::kVectorized && Contains<Call>(loop.body)) name = loop.var.name();
    });
    return name.substr(0, 1);
  };
  EXPECT_EQ(vector_for(2), "i");
  EXPECT_EQ(vector_for(5000), "j");
}

}  // namespace
}  // namespace tenon::autoschedule
