#include "tenon/transforms/schedule/schedule_text.h"

#include <string_view>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "tenon/ir/function.h"
#include "tenon/ir/stmt.h"
#include "tenon/tests/schedule_fixture.h"
#include "tenon/tests/support.h"
#include "tenon/transforms/schedule/schedule.h"

namespace tenon {
namespace {

using testing::HasSubstr;
using ScheduleTextTest = ScheduleFixture;

TEST_F(ScheduleTextTest, ReplaysARecordedTraceWithItsSamples) {
  EXPECT_EQ(Try(R"(
from tvm import tir
def apply_trace(sch: tir.Schedule) -> None:
  b0 = sch.get_block(name="C", func_name="main")
  b1 = sch.get_block(name="B", func_name="main")
  b2 = sch.get_block(name="root", func_name="main")
  sch.annotate(block_or_loop=b0, ann_key="meta_schedule.tiling_structure", ann_val="SRS")
  l3, l4, l5 = sch.get_loops(block=b0)
  v6, v7 = sch.sample_perfect_tile(loop=l4, n=2, max_innermost_factor=64, decision=[2, 5])
  l8, l9 = sch.split(loop=l4, factors=[v6, v7], preserve_unit_iters=True)
  sch.reorder(l3, l8, l5, l9)
  v10 = sch.sample_categorical(candidates=[0, 16, 64], probs=[0.25, 0.25, 0.5], decision=1)
  sch.annotate(block_or_loop=b2, ann_key="meta_schedule.unroll_explicit", ann_val=v10)
  l11 = sch.sample_compute_location(block=b1, decision=0)
  sch.compute_at(block=b1, loop=l11, preserve_unit_loops=True, index=-1)
  sch.enter_postproc()
  sch.unannotate(block_or_loop=b2, ann_key="meta_schedule.unroll_explicit")
  sch.parallel(loop=l3)
  sch.vectorize(loop=l9)
  b12 = sch.decompose_reduction(block=b0, loop=l5)
)"),
            "ok");
  EXPECT_THAT(Body(), testing::AllOf(HasSubstr("T.parallel(7)"), HasSubstr("T.vectorized(5)"),
                                     HasSubstr("C_init")));
}

// Each is a function's loops, and steps that TVM takes on them too.
TEST(ScheduleKindsTest, StepsOnInexactRegionsKeepTheMeaning) {
  const std::pair<const char*, const char*> kCases[] = {
      {"for i, j in T.grid(m, n): Y[i, j] = X[i, j] * 2",
       "sch.fuse(*sch.get_loops('Y'))\nsch.cache_write('Y', 0, 'global')"},
      {"for i, j in T.grid(m, n):\n  if X[i, j] > 0: Y[i, j] = 1",
       "sch.write_at(sch.get_loop('i'), 'Y', 0, 'local')"},
      {"Q = T.alloc_buffer((4, 4))\n for y, x in T.grid(4, 4): Q[y, x] = Z[y, x] + 1\n for i, j in "
       "T.grid(8, 8): W[i, j] = Q[i // 2, j // 2]",
       "sch.reverse_compute_at('W', sch.get_loop('y'))"},
      {"for i in range(4):\n  W[i, 0] = 0\n  for k in range(4): W[i, 0] += T.floor(Z[i, k] * 9)",
       "sch.compute_inline(sch.rfactor(sch.get_loop('k'), -1))"},
      {"for i, j in T.grid(8, 8):\n  W[i, j] = 0\n  for k in range(4): W[i, j] += T.floor(Z[i // "
       "2, k] * 9)",
       "sch.transform_block_layout('W', lambda i, j, k: (k // 3, j, i, k % 3))"},
      // The next two reductions may be empty, and their results are initialized all the same.
      {"V = T.alloc_buffer(8)\n for i in range(8):\n  V[i] = 7\n  for k in range(n): V[i] += 1\n "
       "for p in range(8): W[0, p] = V[p]",
       "sch.transform_block_layout('V', lambda i, k: (k // 4, i, k % 4))"},
      {"V = T.alloc_buffer(8)\n for i in range(8):\n  V[i] = 7\n  for k in range(0): V[i] += 1\n "
       "for p in range(8): W[0, p] = V[p]",
       "sch.transform_block_layout('V', lambda i, k: (i, k))"},
      // Only the predicate is left to mention the outer part of `i`.
      {"for i in range(8):\n  W[i, 0] = 7\n  for k in range(4): W[i, 0] += 1",
       "o, i = sch.split(sch.get_loop('i'), [None, 9])\nsch.reorder(i, sch.get_loop('k'), "
       "o)\nsch.rebind('W')"},
      {"P = T.alloc_buffer(12); Q = T.alloc_buffer(10)\n for p in range(12): P[p] = Z[p // 4, p % "
       "4]\n"
       " for q in range(10): Q[q] = P[q] - P[q + 2]\n for i in range(8): W[0, i] = Q[i] * Q[i + 2]",
       "o, _ = sch.split(sch.get_loop('i'), [None, 2])\nsch.compute_at('Q', "
       "o)\nsch.compute_at('P', o)\n"
       "sch.rolling_buffer('P', 0)\nsch.rolling_buffer('Q', 0)"},
      {"for i in range(8):\n  for j in range(i + 1): W[i, j] += Z[i // 2, j // 2]",
       "sch.extend(sch.get_loop('j'))\nsch.reorder(sch.get_loop('j'), sch.get_loop('i'))"},
  };
  for (const auto& [loops, steps] : kCases) {
    const PrimFunc func =
        Func(absl::StrCat("def f(x: T.handle, y: T.handle, Z: T.Buffer((4, 4)), W: T.Buffer((8, "
                          "8))):\n m = T.int64(); n = T.int64()\n"
                          " X = T.match_buffer(x, (m, n)); Y = T.match_buffer(y, (m, n))\n ",
                          loops));
    Schedule schedule(func);
    ASSERT_EQ(MessageOf(ApplyScheduleText(steps, "steps", schedule)), "ok") << steps;
    ExpectSameMeaning(func, schedule.func());
  }
}

TEST_F(ScheduleTextTest, AMistakeIsLocatedAndUndoesTheStepsBeforeIt) {
  const std::pair<const char*, const char*> kCases[] = {
      {"sch.parallel(k)", "3:1: error: cannot parallelize 'k'"},
      {"sch.tile(k)", "3:1: error: there is no step 'tile'"},
      {"sch.split(k)", "3:1: error:"},
      {"sch.cache_index('C', 'local')", "hint: leave it out"},
      {"sch.reorder_block_iter_var('C', [0, 0, 1])", "each number below 3 once"},
      {"sch.transform_block_layout('C', lambda i, j, k: (i + j, k))", "a serial loop of its own"},
      {"sch.transform_block_layout('C', lambda i, j, k: (i, j * 100 + k))",
       "cannot transform the axes of 'C'"},
      {"sch.decompose_padding('C', k)", "it must store T.if_then_else"},
      {"sch.cache_inplace('C', 'B', 'local')", "it must write 'B'"},
      {"sch.reindex_cache_write('C', 0, 'local', lambda i: i)", "must take 3 indices"},
      {"sch.fuse_reduction_epilogue('B', 'C')", "it must reduce inside a spatial loop"},
      {"sch.split(k, [None, 0])", "3:1: error: cannot split 'k'"},
      {"sch.split('C', [2])", "3:11: error: expected a loop"},
      {"sch.vectorize(j)", "3:1: error:"},
      {"a, b = sch.get_loops('C')", "3:8: error:"},
      {"sch.get_block('E')", "choose from: "},
      {"sch.sample_perfect_tile(k, 2)", "does not sample"},
      {"while k: pass", "3:1: error: a schedule has only steps"},
      {"sch.split(k, [None, 2]", "error:"},
      {"# Tenon schedule, format 2", "3:26: error: this release reads schedules up to format 1"},
  };
  const Stmt before = schedule_.func().body;
  for (const auto& [line, error] : kCases) {
    EXPECT_THAT(Try(absl::StrCat("i, j, k = sch.get_loops('C')\nsch.split(j, [None, 2])\n", line)),
                HasSubstr(error));
    EXPECT_EQ(schedule_.func().body, before) << line;
  }
}

// What a release wrote must open in every later one.
TEST_F(ScheduleTextTest, ReadsFormatOneHoweverItWasSaved) {
  constexpr std::string_view kText = R"(# Tenon schedule, format 1
b0 = sch.get_block("C")
l1, l2, l3 = sch.get_loops(b0)
l4, l5 = sch.split(l2, factors=[None, 4])
sch.reorder(l3, l5)
b6, = sch.cache_write_packed(b0, at=l4, pad=True)
b7 = sch.cache_read_packed(b0, "W", at=l4)
sch.vectorize(l5)
)";
  EXPECT_EQ(Try(absl::StrCat("\xEF\xBB\xBF", absl::StrReplaceAll(kText, {{"\n", "\r\n"}}))), "ok");
  EXPECT_THAT(Try("# A comment\rsch.no_such_step()"), testing::HasSubstr(":2:"));
  EXPECT_EQ(schedule_.trace(), kText);
}

}  // namespace
}  // namespace tenon
