#include "tenon/transforms/autoschedule/cpu/default_rule.h"

#include <string_view>

#include "absl/strings/substitute.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "tenon/ir/visit.h"
#include "tenon/tests/support.h"
#include "tenon/transforms/autoschedule/common/testing.h"

namespace tenon::autoschedule {
namespace {

using testing::AllOf;
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

constexpr std::string_view kSum = "for i, k in T.grid(N, N): C[0, 0] += A[i, k]";
constexpr std::string_view kRecurrence = "for i in range(N - 1): C[0, i + 1] = C[0, i] * 2";
// The side of a matrix that is just large enough to be worth threads.
constexpr int kWorthThreads = 184;

CpuConfig TwoCores() { return {{.threads = 2}}; }

absl::Status ApplyToFirstNest(Schedule& schedule) {
  return ScheduleByDefault(schedule, NestsOf(schedule)[0], TwoCores());
}

Schedule Scheduled(const PrimFunc& func) {
  Schedule schedule(func);
  EXPECT_EQ(MessageOf(ApplyToFirstNest(schedule)), "ok");
  ExpectSameMeaning(func, schedule.func());
  return schedule;
}

TEST(DefaultRuleTest, ANestIsVectorizedAndALargeOneParallel) {
  for (const char* body : {
           "for j, i in T.grid(N, N): C[i, j] = A[i, j] + B[0, j]",
           "for i, j in T.grid(N, N): C[i, j] = A[j, i]",
           "for i, k in T.grid(N, N): C[0, i] += A[i, k]",
           "for k, j in T.grid(N, N): C[0, j] += A[k, j]",
           "for i, j in T.grid(N - 1, N): C[i + 1, j] += C[i, j]",
       }) {
    SCOPED_TRACE(body);
    EXPECT_THAT(KindsAround(Scheduled(MatrixFunc(body)), "C"),
                AllOf(Contains(LoopKind::kVectorized), Not(Contains(LoopKind::kParallel))));
    EXPECT_THAT(KindsAround(Scheduled(MatrixFunc(body, kWorthThreads)), "C"),
                AllOf(Contains(LoopKind::kVectorized), Contains(LoopKind::kParallel)));
  }
}

TEST(DefaultRuleTest, AReductionToOneElementIsSharedAmongThreads) {
  const Schedule schedule = Scheduled(MatrixFunc(kSum, kWorthThreads));
  EXPECT_EQ(VerdictOf(schedule, "reduction in parts"), "yes");
  int parallel_loops = 0;
  ForEach<For>(schedule.func().body,
               [&](const For& loop) { parallel_loops += loop.kind == LoopKind::kParallel; });
  EXPECT_EQ(parallel_loops, 1);
}

TEST(DefaultRuleTest, StrictFloatsKeepTheirOrder) {
  EXPECT_THAT(KindsAround(Scheduled(MatrixFunc(kSum)), "C"), Contains(LoopKind::kVectorized));
  Schedule strict(MatrixFunc(kSum), /*strict_fp=*/true);
  EXPECT_THAT(MessageOf(ApplyToFirstNest(strict)), HasSubstr("in order"));
}

TEST(DefaultRuleTest, ARecurrenceGetsNeitherVectorsNorThreads) {
  Schedule schedule(MatrixFunc(kRecurrence));
  EXPECT_THAT(MessageOf(ApplyToFirstNest(schedule)), HasSubstr("in order"));
  EXPECT_THAT(MessageOf(ParallelizeInPlace(schedule, NestsOf(schedule)[0], TwoCores())),
              HasSubstr("carries a dependence"));
}

TEST(DefaultRuleTest, AWindowOfManyNarrowReadsIsNotUnrolled) {
  const auto window_kind = [](std::string_view type) {
    const Schedule schedule = Scheduled(WideFunc(absl::Substitute(R"(
def f(A: T.Buffer((10, 99), "$0"), B: T.Buffer((8, 70), "$0")):
  for i, j, k in T.grid(8, 70, 8): B[i, j] += A[i, j + k] * A[i + 1, j] * A[i + 2, j])",
                                                                  type)));
    return LoopNamed(schedule.func(), "k").As<For>()->kind;
  };
  EXPECT_EQ(window_kind("int32"), LoopKind::kUnrolled);
  EXPECT_EQ(window_kind("int8"), LoopKind::kSerial);
}

TEST(DefaultRuleTest, ASymbolicRowIsCutIntoTasksOfManyVectors) {
  const Schedule schedule = Scheduled(WideFunc(R"(
def f(a: T.handle, c: T.handle):
  m = T.int64(); n = T.int64()
  A = T.match_buffer(a, (m, n)); C = T.match_buffer(c, (m, n))
  for i, j in T.grid(m, n): C[i, j] = A[i, j] + j
)"));
  EXPECT_THAT(KindsAround(schedule, "C"),
              ElementsAre(LoopKind::kParallel, LoopKind::kSerial, LoopKind::kVectorized));
  // The number of tasks grows with both m and n.
  ForEach<For>(schedule.func().body, [](const For& loop) {
    if (loop.kind == LoopKind::kParallel) {
      EXPECT_EQ(VarsOf(loop.extent).size(), 2);
    }
  });
}

}  // namespace
}  // namespace tenon::autoschedule
