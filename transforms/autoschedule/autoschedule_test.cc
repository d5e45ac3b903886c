#include "tenon/transforms/autoschedule/autoschedule.h"

#include <string>
#include <string_view>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "tenon/ir/function.h"
#include "tenon/ir/script/parser.h"
#include "tenon/ir/stmt.h"
#include "tenon/ir/visit.h"
#include "tenon/tests/support.h"
#include "tenon/transforms/schedule/schedule.h"
#include "tenon/transforms/schedule/trace.h"

namespace tenon {
namespace {

using testing::AllOf;
using testing::HasSubstr;

// Tiny caches, so that small sizes need every level of blocking.
constexpr int kL1 = 1024;
constexpr int kL2 = 2048;

std::string Steps(std::string_view body, const Definitions& sizes = {}, bool strict_fp = false) {
  const PrimFunc func = WideFunc(absl::StrCat("N = 21\n@T.prim_func\ndef f(A: T.Buffer((N, N)), B: "
                                              "T.Buffer((N, N)), C: T.Buffer((N, N))):\n ",
                                              body),
                                 sizes);
  Schedule schedule(func, strict_fp);
  ScheduleAutomatically(schedule,
                        {.vector_bytes = 16, .l1_bytes = kL1, .l2_bytes = kL2, .threads = 2});
  if (sizes.empty()) ExpectSameMeaning(func, schedule.func());
  return schedule.trace().substr(Trace().text().size());
}

TEST(AutoscheduleTest, EveryContractionIsTiled) {
  for (const char* body : {
           "for i, j, k in T.grid(N, N, N): C[i, j] += A[i, k] * B[k, j]",
           "for k, j, i in T.grid(N, N, N): C[i, j] += A[k, i] * B[j, k]",
           "for i, j, k in T.grid(N, N, N): C[j, i] = T.min(C[j, i], A[i, k] + B[k, j])",
           "for i, j in T.grid(N, N):\n  C[i, j] = B[0, j]\n  for k in range(N): C[i, j] += (A[i, "
           "k] - B[j, k]) ** 2",
           "for i, j, k in T.grid(N, N, N): C[i, j] += A[i, k] * A[j, k]",
           "for i, j in T.grid(N, N):\n  for k in range(1, N): C[i, j] += A[i, k] * B[k, j]",
           "for i in range(N):\n  for j in range(N): C[i, j] = 0\n  for k, j in T.grid(N, N): C[i, "
           "j] += A[i, k] * B[k, j]",
           "s = T.alloc_buffer(1)\n for i, j in T.grid(N, N):\n  s[0] = 0\n  for k in range(N): "
           "s[0] += A[i, k] * B[k, j]\n  C[i, j] = T.max(s[0], 0)",
           "for o, x, c, r in T.grid(N, 9, 7, 3): C[o, x] += A[c, x * 2 + r] * B[o, c * 3 + r]",
           "for i, j in T.grid(N, N):\n  C[i, j] *= 0.5\n  for k in range(N): C[i, j] += 3 * A[i, "
           "k] * B[k, j]",
           "for i, k in T.grid(N, N):\n  a = A[i, k]\n  for j in range(N): C[i, j] += a * B[k, j]",
           "for i, j, k in T.grid(N, N, N):\n  if k == 0: C[i, j] = 0\n  C[i, j] += A[i, k] * B[k, "
           "j]",
           "s = T.alloc_buffer(1)\n for i, j in T.grid(N, N):\n  s[0] = 0\n  for k in range(N):\n  "
           " s[0] += A[i, k] * B[k, j]\n   C[i, j] += A[k, i] * B[k, j]\n  C[i, j] *= s[0]",
       }) {
    for (const bool strict_fp : {false, true}) {
      const std::string trace = Steps(body, {}, strict_fp);
      EXPECT_THAT(trace, AllOf(HasSubstr("pad=True"), HasSubstr("unroll"))) << body;
    }
    EXPECT_THAT(Steps(body, {{"N", "4000"}}), HasSubstr("parallel")) << body;
  }
}

TEST(AutoscheduleTest, AnOperandIsPackedOnlyWhereThatPays) {
  constexpr std::string_view kProduct =
      "for i, j, k in T.grid(N, N, N): C[i, j] += A[i, k] * B[k, j]";
  EXPECT_THAT(Steps(kProduct), testing::Not(HasSubstr("cache_read_packed")));
  EXPECT_THAT(Steps(kProduct, {{"N", "4000"}}), HasSubstr("cache_read_packed"));
}

TEST(AutoscheduleTest, AReductionToOneElementIsSharedAmongThreads) {
  EXPECT_THAT(Steps("for i, k in T.grid(N, N): C[0, 0] += A[i, k]", {{"N", "2000"}}),
              AllOf(HasSubstr("rfactor"), HasSubstr("parallel")));
}

TEST(AutoscheduleTest, ALongFunctionKeepsItsMeaningAcrossSeams) {
  std::string body;
  for (int n = 0; n < 10; ++n)
    body +=
        "for i, j, k in T.grid(6, 8, 3): C[i, j] += A[i, k] * B[j, k]\n for i, j in T.grid(6, 8): "
        "A[i, j] = C[i, j] / 8\n ";
  EXPECT_THAT(Steps(body), HasSubstr("pad=True"));
}

TEST(AutoscheduleTest, OtherNestsAreVectorizedAndLargeOnesParallel) {
  for (const char* body : {
           "for j, i in T.grid(N, N): C[i, j] = A[i, j] + B[0, j]",
           "for i, j in T.grid(N, N): C[i, j] = A[j, i]",
           "for i, k in T.grid(N, N): C[0, i] += A[i, k]",
           "for k, j in T.grid(N, N): C[0, j] += A[k, j]",
           "for i, j in T.grid(N - 1, N): C[i + 1, j] += C[i, j]",
           "for i in range(N):\n  for j in range(i): C[i, j] = A[i, j]",
           "for i in range(N):\n  for j in range(N): B[i, j] = A[i, j]\n  for j in range(N): C[i, "
           "j] = B[i, N - 1 - j]",
       }) {
    EXPECT_THAT(Steps(body), AllOf(HasSubstr("vectorize"), testing::Not(HasSubstr("parallel"))))
        << body;
    EXPECT_THAT(Steps(body, {{"N", "2000"}}), AllOf(HasSubstr("vectorize"), HasSubstr("parallel")))
        << body;
  }
}

TEST(AutoscheduleTest, StrictFloatsKeepTheirOrder) {
  constexpr std::string_view kSum = "for i, k in T.grid(N, N): C[0, 0] += A[i, k]";
  EXPECT_THAT(Steps(kSum), HasSubstr("split_accumulator"));
  EXPECT_EQ(Steps(kSum, {}, /*strict_fp=*/true), "");
}

TEST(AutoscheduleTest, LeavesAloneWhatIsScheduledOrUnsafe) {
  EXPECT_EQ(Steps("for i in T.parallel(N):\n  for j in range(N): C[i, j] = 0"), "");
  EXPECT_EQ(Steps("for i in range(N - 1): C[0, i + 1] = C[0, i] * 2"), "");
}

TEST(AutoscheduleTest, HandWrittenReductionsAreVectorized) {
  for (const char* body : {
           "for i, k in T.grid(N, N):\n  x = A[i, k]\n  B[i, 0] += x\n  C[i, 0] += x * x",
           "for i, k in T.grid(N, N):\n  B[i, k] = T.exp(A[i, k])\n  C[i, 0] += B[i, k]",
           "s = T.alloc_buffer(1)\n for j in range(N):\n  s[0] = 0\n  for k in range(N): s[0] += "
           "A[k, j]\n  C[0, j] = s[0] / N",
       }) {
    EXPECT_THAT(Steps(body), AllOf(HasSubstr("distribute"), HasSubstr("vectorize"))) << body;
  }
}

TEST(AutoscheduleTest, AWindowOfManyNarrowReadsIsNotUnrolled) {
  const auto unrolled = [](const char* type) {
    Schedule schedule(Func(absl::StrCat(
        "def f(A: T.Buffer((10, 99), '", type, "'), B: T.Buffer((8, 70), '", type,
        "')):\n"
        " for i, j, k in T.grid(8, 70, 8): B[i, j] += A[i, j + k] * A[i + 1, j] * A[i + 2, j]")));
    ScheduleAutomatically(schedule, CpuDescription());
    bool is_unrolled = false;
    ForEach<For>(schedule.func().body, [&](const For& loop) {
      is_unrolled |= loop.kind == LoopKind::kUnrolled && loop.var.name() == "k";
    });
    return is_unrolled;
  };
  EXPECT_TRUE(unrolled("int32"));
  EXPECT_FALSE(unrolled("int8"));
}

TEST(AutoscheduleTest, ABusyTileFetchesTheNextOnce) {
  const std::string steps = Steps(R"(M = T.alloc_buffer(N)
 for i in range(N):
  M[i] = 0
  for j in range(N): M[i] = T.max(M[i], A[i, j])
  for j in range(N): C[i, j] = T.exp(A[i, j] - M[i]))",
                                  {{"N", "128"}});
  const std::vector<std::string> lines = absl::StrSplit(steps, '\n');
  EXPECT_THAT(lines, testing::Contains(AllOf(HasSubstr("prefetch"), HasSubstr("\"A\""))).Times(1))
      << steps;
}

std::string SymbolicSteps(std::string_view body) {
  const PrimFunc func = WideFunc(absl::StrCat(R"(
@T.prim_func
def f(a: T.handle, c: T.handle):
 m = T.int64(); n = T.int64()
 A = T.match_buffer(a, (m, n)); C = T.match_buffer(c, (m, n))
 )",
                                              body));
  Schedule schedule(func);
  ScheduleAutomatically(schedule, {.threads = 2});
  ExpectSameMeaning(func, schedule.func());
  return schedule.trace();
}

TEST(AutoscheduleTest, StagesOverRowsOfSymbolicLengthAreFused) {
  EXPECT_THAT(SymbolicSteps(R"(M = T.alloc_buffer((m,))
 for i in range(m):
  M[i] = 0
  for j in range(n): M[i] = T.max(M[i], A[i, j])
 for i, j in T.grid(m, n): C[i, j] = A[i, j] - M[i])"),
              HasSubstr("compute_at"));
}

TEST(AutoscheduleTest, ATaskInASymbolicRowIsManyVectors) {
  EXPECT_THAT(SymbolicSteps("for i, j in T.grid(m, n): C[i, j] = A[i, j] + j"),
              AllOf(HasSubstr("shorten"), HasSubstr("fuse")));
}

}  // namespace
}  // namespace tenon
