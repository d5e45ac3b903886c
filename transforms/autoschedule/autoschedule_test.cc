#include "tenon/transforms/autoschedule/autoschedule.h"

#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "tenon/ir/equality.h"
#include "tenon/ir/visit.h"
#include "tenon/tests/support.h"
#include "tenon/transforms/autoschedule/common/testing.h"
#include "tenon/transforms/schedule/decision.h"

namespace tenon::autoschedule {
namespace {

using testing::AllOf;
using testing::Contains;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;
using testing::SizeIs;

// The caches are tiny, so that small sizes need every level of blocking.
Schedule Scheduled(const PrimFunc& func, bool strict_fp = false) {
  Schedule schedule(func, strict_fp);
  ScheduleAutomatically(schedule,
                        {.vector_bytes = 16, .l1_bytes = 1024, .l2_bytes = 2048, .threads = 2});
  return schedule;
}

// The same, for a function that is small enough to check in the interpreter.
Schedule Checked(const PrimFunc& func, bool strict_fp = false) {
  Schedule schedule = Scheduled(func, strict_fp);
  ExpectSameMeaning(func, schedule.func());
  return schedule;
}

// The blocks that the contraction rule took.
std::vector<std::string> Contractions(const Schedule& schedule) {
  std::vector<std::string> blocks;
  for (const Decision& decision : schedule.decisions()) {
    if (decision.rule == "contraction" && decision.refusal.ok())
      blocks.push_back(decision.blocks.front());
  }
  return blocks;
}

// Expects that the contraction rule took some block, and that each is in a loop of this kind.
void ExpectContractionsIn(LoopKind kind, const Schedule& schedule) {
  EXPECT_THAT(Contractions(schedule), Not(IsEmpty()));
  for (const std::string& block : Contractions(schedule))
    EXPECT_THAT(KindsAround(schedule, block), Contains(kind));
}

TEST(AutoscheduleTest, AContractionIsFoundHoweverItsLoopsAreWritten) {
  for (const char* body : {
           "for i, j, k in T.grid(N, N, N): C[i, j] += A[i, k] * B[k, j]",
           "for i, j in T.grid(N, N):\n  C[i, j] = B[0, j]\n  for k in range(N): C[i, j] += (A[i, "
           "k] - B[j, k]) ** 2",
           "for i, j in T.grid(N, N):\n  for k in range(1, N): C[i, j] += A[i, k] * B[k, j]",
           "for i in range(N):\n  for j in range(N): C[i, j] = 0\n  for k, j in T.grid(N, N): C[i, "
           "j] += A[i, k] * B[k, j]",
           "s = T.alloc_buffer(1)\n for i, j in T.grid(N, N):\n  s[0] = 0\n  for k in range(N): "
           "s[0] += A[i, k] * B[k, j]\n  C[i, j] = T.max(s[0], 0)",
           "for i, j in T.grid(N, N):\n  C[i, j] *= 0.5\n  for k in range(N): C[i, j] += 3 * A[i, "
           "k] * B[k, j]",
           "for i, k in T.grid(N, N):\n  a = A[i, k]\n  for j in range(N): C[i, j] += a * B[k, j]",
           "for i, j, k in T.grid(N, N, N):\n  if k == 0: C[i, j] = 0\n  C[i, j] += A[i, k] * B[k, "
           "j]",
           "s = T.alloc_buffer(1)\n for i, j in T.grid(N, N):\n  s[0] = 0\n  for k in range(N):\n  "
           " s[0] += A[i, k] * B[k, j]\n   C[i, j] += A[k, i] * B[k, j]\n  C[i, j] *= s[0]",
       }) {
    SCOPED_TRACE(body);
    for (const bool strict_fp : {false, true})
      ExpectContractionsIn(LoopKind::kVectorized, Checked(MatrixFunc(body), strict_fp));
    ExpectContractionsIn(LoopKind::kParallel, Scheduled(MatrixFunc(body, 4000)));
  }
}

TEST(AutoscheduleTest, EachPartOfALongFunctionIsScheduled) {
  constexpr int kLayers = 10;
  std::string body;
  for (int n = 0; n < kLayers; ++n)
    body +=
        "for i, j, k in T.grid(9, 12, 9): C[i, j] += A[i, k] * B[j, k]\n for i, j in T.grid(9, "
        "12): "
        "A[i, j] = C[i, j] / 8\n ";
  EXPECT_THAT(Contractions(Checked(MatrixFunc(body))), SizeIs(kLayers));
}

TEST(AutoscheduleTest, TriangularAndImperfectNestsAreVectorizedAndLargeOnesParallel) {
  for (const char* body : {
           "for i in range(N):\n  for j in range(i): C[i, j] = A[i, j]",
           "for i in range(N):\n  for j in range(N): B[i, j] = A[i, j]\n  for j in range(N): C[i, "
           "j] = B[i, N - 1 - j]",
       }) {
    SCOPED_TRACE(body);
    EXPECT_THAT(KindsAround(Checked(MatrixFunc(body)), "C"),
                AllOf(Contains(LoopKind::kVectorized), Not(Contains(LoopKind::kParallel))));
    EXPECT_THAT(KindsAround(Scheduled(MatrixFunc(body, 2000)), "C"),
                AllOf(Contains(LoopKind::kVectorized), Contains(LoopKind::kParallel)));
  }
}

TEST(AutoscheduleTest, LeavesAloneWhatIsScheduledOrUnsafeAndSaysWhy) {
  const auto verdict = [](std::string_view body, std::string_view rule, bool strict_fp = false) {
    const PrimFunc func = MatrixFunc(body);
    const Schedule schedule = Scheduled(func, strict_fp);
    EXPECT_TRUE(StructurallyEqual(schedule.func(), Schedule(func, strict_fp).func())) << body;
    return VerdictOf(schedule, rule);
  };
  EXPECT_THAT(
      verdict("for i in T.parallel(N):\n  for j in range(N): C[i, j] = 0", "automatic schedule"),
      HasSubstr("its author has scheduled"));
  EXPECT_THAT(verdict("for i in range(N - 1): C[0, i + 1] = C[0, i] * 2", "default"),
              HasSubstr("in order"));
  EXPECT_THAT(
      verdict("for i, k in T.grid(N, N): C[0, 0] += A[i, k]", "default", /*strict_fp=*/true),
      HasSubstr("in order"));
}

TEST(AutoscheduleTest, AReductionDownColumnsIsVectorized) {
  const PrimFunc func = MatrixFunc(R"(s = T.alloc_buffer(1)
 for j in range(N):
  s[0] = 0
  for k in range(N): s[0] += A[k, j]
  C[0, j] = s[0] / N)");
  EXPECT_THAT(KindsAround(Checked(func), "s"), Contains(LoopKind::kVectorized));
}

TEST(AutoscheduleTest, StagesThatShareARowPrefetchTheNextRowOnce) {
  const PrimFunc func = MatrixFunc(R"(M = T.alloc_buffer(N)
 for i in range(N):
  M[i] = 0
  for j in range(N): M[i] = T.max(M[i], A[i, j])
  for j in range(N): C[i, j] = T.exp(A[i, j] - M[i]))",
                                   128);
  const Schedule schedule = Checked(func);
  int prefetches_of_a = 0;
  ForEach<For>(schedule.func().body, [&](const For& loop) {
    for (const PrefetchHint& hint : loop.directives.prefetches)
      prefetches_of_a += hint.data == func.params[0].buffer->data;
  });
  EXPECT_EQ(prefetches_of_a, 1);
}

TEST(AutoscheduleTest, StagesOverRowsOfSymbolicLengthAreFused) {
  const PrimFunc func = WideFunc(R"(
def f(a: T.handle, c: T.handle):
  m = T.int64(); n = T.int64()
  A = T.match_buffer(a, (m, n)); C = T.match_buffer(c, (m, n))
  M = T.alloc_buffer((m,))
  for i in range(m):
    M[i] = 0
    for j in range(n): M[i] = T.max(M[i], A[i, j])
  for i, j in T.grid(m, n): C[i, j] = A[i, j] - M[i]
)");
  Schedule schedule(func);
  ScheduleAutomatically(schedule, {.threads = 2});
  ExpectSameMeaning(func, schedule.func());
  EXPECT_EQ(VerdictOf(schedule, "fusion"), "yes");
  EXPECT_THAT(OutermostLoops(schedule), SizeIs(1));
}

}  // namespace
}  // namespace tenon::autoschedule
