#include "tenon/transforms/autoschedule/gpu/gpu_rule.h"

#include <string>
#include <string_view>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "tenon/ir/build.h"
#include "tenon/ir/function.h"
#include "tenon/ir/gpu.h"
#include "tenon/ir/stmt.h"
#include "tenon/ir/threads.h"
#include "tenon/ir/visit.h"
#include "tenon/tests/support.h"
#include "tenon/transforms/autoschedule/autoschedule.h"
#include "tenon/transforms/schedule/schedule.h"

namespace tenon {
namespace {

using testing::HasSubstr;

// The loops that are bound, with their extents.
std::string Bound(std::string_view body) {
  const PrimFunc func = WideFunc(absl::StrCat(
      "def f(A: T.Buffer((5, 300), 'int32'), B: T.Buffer((5, 300), 'int32'), c: T.handle):\n"
      " m = T.int32(); n = T.int32(); C = T.match_buffer(c, (m, n), 'int32')\n ",
      body));
  Schedule schedule(func);
  ScheduleAutomatically(schedule, GpuDescription());
  ExpectSameMeaning(func, schedule.func());
  std::vector<std::string> loops;
  ForEach<For>(schedule.func().body, [&](const For& loop) {
    if (AxisOf(loop))
      loops.push_back(absl::StrCat(loop.var.name(), ":", AsInt(loop.extent).value_or(-1)));
  });
  return absl::StrJoin(loops, " ");
}

TEST(GpuRuleTest, AThreadForEachPointWithTheContiguousLoopLast) {
  EXPECT_EQ(Bound("for j, i in T.grid(300, 5): B[i, j] = A[i, j]"),
            "i_j_fused_0:12 i_j_fused_1:128");
  EXPECT_EQ(Bound("for i, j in T.grid(m, n): C[i, j] += 1"), "i_j_fused_0:-1 i_j_fused_1:128");
  EXPECT_EQ(Bound("for i in T.serial(1, 5):\n  for j in range(300): B[i, j] += B[i - 1, j]"),
            "j_0:3 j_1:128");
  EXPECT_EQ(Bound("for i in range(5):\n  for j in range(i): B[i, j] = 0"), "i_0:1 i_1:5");
}

TEST(GpuRuleTest, ARowOfThreadsForEachLongReduction) {
  EXPECT_EQ(Bound("for i, k in T.grid(5, 300): B[i, 0] += A[i, k]"), "i_0:2 i_1:4 k_0_1:32");
  EXPECT_EQ(Bound("for i, k in T.grid(5, 300): B[0, 0] += A[i, k]"), "i_k_0_fused_1:32");
}

TEST(GpuRuleTest, StepsThatDependOnEachOtherAreDispatchedInTurn) {
  EXPECT_EQ(Bound("for s in range(3):\n  for j in range(300): B[0, j] = A[0, 299 - j]\n  for k in "
                  "range(300): A[0, k] += B[0, k]"),
            "j_0:3 j_1:128 k_0:3 k_1:128");
  EXPECT_EQ(Bound("for j in range(1, 300): B[0, j] += B[0, j - 1]"), "");
}

}  // namespace
}  // namespace tenon
