#include "tenon/transforms/autoschedule/gpu/gpu_rule.h"

#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "tenon/ir/gpu.h"
#include "tenon/ir/threads.h"
#include "tenon/ir/visit.h"
#include "tenon/tests/support.h"
#include "tenon/transforms/autoschedule/autoschedule.h"
#include "tenon/transforms/autoschedule/common/testing.h"

namespace tenon::autoschedule {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::StartsWith;

Schedule Scheduled(std::string_view body) {
  const PrimFunc func = WideFunc(absl::StrCat(
      "def f(A: T.Buffer((5, 300), 'int32'), B: T.Buffer((5, 300), 'int32'), c: T.handle):\n"
      " m = T.int32(); n = T.int32(); C = T.match_buffer(c, (m, n), 'int32')\n ",
      body));
  Schedule schedule(func);
  ScheduleAutomatically(schedule, GpuDescription());
  ExpectSameMeaning(func, schedule.func());
  return schedule;
}

// The names of the loops on an axis. Each starts with those of the loops that it was made from.
std::vector<std::string> BoundTo(ThreadAxis axis, const Schedule& schedule) {
  std::vector<std::string> names;
  ForEach<For>(schedule.func().body, [&](const For& loop) {
    if (AxisOf(loop) == axis) names.push_back(loop.var.name());
  });
  return names;
}

TEST(GpuRuleTest, AThreadForEachPointWithTheContiguousLoopLast) {
  for (const auto& [body, loops] : {
           std::pair("for j, i in T.grid(300, 5): B[i, j] = A[i, j]", "i_j"),
           {"for i, j in T.grid(m, n): C[i, j] += 1", "i_j"},
           {"for i in T.serial(1, 5):\n  for j in range(300): B[i, j] += B[i - 1, j]", "j"},
           {"for i in range(5):\n  for j in range(i): B[i, j] = 0", "i"},
       }) {
    SCOPED_TRACE(body);
    const Schedule schedule = Scheduled(body);
    EXPECT_EQ(VerdictOf(schedule, "thread for each point"), "yes");
    EXPECT_THAT(BoundTo(kWorkgroups, schedule), ElementsAre(StartsWith(loops)));
    EXPECT_THAT(BoundTo(kThreadX, schedule), ElementsAre(StartsWith(loops)));
  }
}

TEST(GpuRuleTest, ARowOfThreadsForEachLongReduction) {
  const Schedule rows = Scheduled("for i, k in T.grid(5, 300): B[i, 0] += A[i, k]");
  EXPECT_THAT(BoundTo(kThreadY, rows), ElementsAre(StartsWith("i")));
  EXPECT_THAT(BoundTo(kThreadX, rows), ElementsAre(StartsWith("k")));
  const Schedule total = Scheduled("for i, k in T.grid(5, 300): B[0, 0] += A[i, k]");
  EXPECT_THAT(BoundTo(kWorkgroups, total), IsEmpty());
  EXPECT_THAT(BoundTo(kThreadX, total), ElementsAre(StartsWith("i_k")));
}

TEST(GpuRuleTest, AShortReductionStaysInOneThread) {
  const Schedule schedule = Scheduled("for i, k in T.grid(5, 30): B[i, 0] += A[i, k]");
  EXPECT_THAT(VerdictOf(schedule, "threads along a reduction"), HasSubstr("fewer than"));
  EXPECT_THAT(BoundTo(kThreadX, schedule), ElementsAre(StartsWith("i")));
}

TEST(GpuRuleTest, StepsThatDependOnEachOtherAreDispatchedInTurn) {
  const Schedule schedule = Scheduled(R"(for s in range(3):
  for j in range(300): B[0, j] = A[0, 299 - j]
  for k in range(300): A[0, k] += B[0, k])");
  EXPECT_THAT(BoundTo(kWorkgroups, schedule), ElementsAre(StartsWith("j"), StartsWith("k")));
}

TEST(GpuRuleTest, EachRuleSaysWhyItLeavesAScanAlone) {
  const Schedule scan = Scheduled("for j in range(1, 300): B[0, j] += B[0, j - 1]");
  EXPECT_FALSE(ContainsKernel(scan.func().body));
  EXPECT_THAT(VerdictOf(scan, "reduction in parts"), HasSubstr("must run in order"));
  EXPECT_THAT(VerdictOf(scan, "transposition"), HasSubstr("carries a dependence"));
  EXPECT_THAT(VerdictOf(scan, "threads along a reduction"), HasSubstr("must run in order"));
  EXPECT_THAT(VerdictOf(scan, "thread for each point"), HasSubstr("no independent loop"));
}

}  // namespace
}  // namespace tenon::autoschedule
