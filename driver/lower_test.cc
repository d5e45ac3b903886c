#include "tenon/driver/lower.h"

#include <string>
#include <vector>

#include "absl/strings/str_split.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "tenon/ir/function.h"
#include "tenon/ir/span.h"
#include "tenon/ir/stmt.h"
#include "tenon/ir/visit.h"
#include "tenon/tests/support.h"
#include "tenon/transforms/schedule/trace.h"

namespace tenon {
namespace {

using testing::HasSubstr;

TEST(LowerTest, RunsJustThePassesNamedAndSaysWhatOneNeeds) {
  const PrimFunc func = Func("def f(A: T.Buffer((2, 2))):\n for i in T.unroll(2): A[i, 0] = 0");
  CompileLog log;
  EXPECT_EQ(BodyOf(Must(Lower(func, {.passes = {"widen_indices", "unroll_loops"}}, log))),
            "\nA[0, 0] = T.float32(0.0)\nA[1, 0] = T.float32(0.0)\n");
  EXPECT_THAT(MessageOf(Lower(func, {.passes = {"widen_indices", "vectorize_loops"}}, log)),
              HasSubstr("needs the pass 'flatten_buffers'"));
  EXPECT_THAT(MessageOf(Lower(func, {.passes = {"polish"}}, log)), HasSubstr("no pass named"));
}

TEST(LowerTest, EveryStoreKeepsItsPlaceInTheScript) {
  const PrimFunc func = Func(
      "def f(A: T.Buffer((50, 50)), C: T.Buffer((50, 50))):\n for i, j, k in T.grid(50, 50, 50):\n "
      " C[i, j] += A[i, k] * A[k, j]");
  CompileLog log;
  int stores = 0;
  ForEach<BufferStore>(
      Must(Lower(func, {}, log)).body, [&](const BufferStore& /*store*/, const Stmt& stmt) {
        EXPECT_THAT(MessageOf(ErrorAt(stmt.span(), "")), testing::StartsWith("test.tir:4:3:"));
        ++stores;
      });
  EXPECT_GT(stores, 10);
}

TEST(LowerTest, AFunctionsOwnScheduleComesFirstAndTheRestIsAutomatic) {
  const PrimFunc func = Func(R"(
def f(A: T.Buffer(64), B: T.Buffer(64)):
    T.func_attr({"tenon.schedule": "sch.annotate(sch.split(sch.get_loop('i'), [None, 5])[0], 'tenon.by_hand', True)\n"})
    for i in range(64): A[i] = 0
    for j in range(64): B[j] = 0
)");
  CompileLog log;
  ASSERT_EQ(MessageOf(Lower(func, {}, log)), "ok");
  EXPECT_THAT(log.schedule, HasSubstr("factors=[None, 5]"));
  EXPECT_EQ(std::vector<std::string>(absl::StrSplit(log.schedule, "sch.vectorize")).size(), 2);
  ASSERT_EQ(MessageOf(Lower(func, {.auto_schedule = false}, log)), "ok");
  EXPECT_EQ(log.schedule, Trace().text());
}

}  // namespace
}  // namespace tenon
