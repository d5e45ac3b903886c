#include "tenon/driver/lower.h"

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "absl/strings/str_split.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "tenon/ir/data_type.h"
#include "tenon/ir/expr.h"
#include "tenon/ir/function.h"
#include "tenon/ir/span.h"
#include "tenon/ir/stmt.h"
#include "tenon/ir/visit.h"
#include "tenon/support/diagnostic.h"
#include "tenon/tests/support.h"
#include "tenon/transforms/schedule/schedule.h"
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

constexpr std::string_view kFill = "def f(A: T.Buffer(8)):\n for i in range(8): A[i] = 0";

absl::Status LowerWith(const std::function<void(Schedule&)>& steps) {
  CompileLog log;
  const auto schedule = [&](Schedule& each) {
    steps(each);
    return absl::OkStatus();
  };
  return Lower(Func(kFill), {.schedule = schedule}, log).status();
}

TEST(LowerTest, AnInternalErrorSurfacesThoughItsAttemptIsDropped) {
  const auto dropping = [](const absl::Status& status) {
    return LowerWith([&](Schedule& schedule) {
      Schedule copy = schedule;
      EXPECT_FALSE(copy.Try([&](Schedule& /*trial*/) { return status; }));
    });
  };
  EXPECT_EQ(MessageOf(dropping(ErrorAt({}, "refused"))), "ok");
  EXPECT_EQ(MessageOf(dropping(BrokenInvariant("oops"))), "internal error: oops");
}

TEST(LowerTest, ARuleThatNamesAMissingLoopIsAtFault) {
  const absl::Status status = LowerWith([](Schedule& schedule) {
    schedule.TryRule("mine", {"A"},
                     [](Schedule& trial) { return trial.Unroll(Var("gone", kInt64)); });
  });
  EXPECT_TRUE(absl::IsInternal(status));
  EXPECT_THAT(MessageOf(status), HasSubstr("in the rule 'mine', there is no loop over 'gone'"));
}

TEST(LowerTest, TimesEachPassByName) {
  CompileLog log;
  ASSERT_EQ(
      MessageOf(Lower(Func(kFill), {.passes = {"widen_indices", "simplify", "simplify"}}, log)),
      "ok");
  EXPECT_THAT(log.pass_times.milliseconds(),
              testing::ElementsAre(testing::Key("widen_indices"), testing::Key("simplify")));
}

}  // namespace
}  // namespace tenon
