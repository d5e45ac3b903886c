#include "tenon/transforms/schedule/schedule.h"

#include "gtest/gtest.h"
#include "tenon/ir/data_type.h"
#include "tenon/ir/expr.h"
#include "tenon/ir/stmt.h"
#include "tenon/tests/schedule_fixture.h"
#include "tenon/tests/support.h"
#include "tenon/transforms/schedule/trace.h"

namespace tenon {
namespace {

using ScheduleTest = ScheduleFixture;

TEST_F(ScheduleTest, TheTraceNamesWhatItUses) {
  const auto [outer, inner] = Must(schedule_.Split(Loop("x"), 4));
  ASSERT_EQ(MessageOf(schedule_.Vectorize(inner)), "ok");
  ASSERT_EQ(MessageOf(schedule_.Parallel(Must(schedule_.Fuse({Loop("y"), outer})))), "ok");
  EXPECT_EQ(schedule_.trace(), R"(# Tenon schedule, format 1
b0 = sch.get_block("D")
l1, l2 = sch.get_loops(b0)
l3, l4 = sch.split(l2, factors=[None, 4])
sch.vectorize(l4)
l5 = sch.fuse(l1, l3)
sch.parallel(l5)
)");
}

TEST_F(ScheduleTest, ARefusedStepChangesNothing) {
  const Stmt before = schedule_.func().body;
  EXPECT_FALSE(schedule_.Parallel(Loop("k")).ok());
  EXPECT_FALSE(schedule_.Split(Var("gone", kInt64), 2).ok());
  EXPECT_FALSE(schedule_.CacheWrite("missing", BufferAt(2), "local").ok());
  EXPECT_EQ(schedule_.func().body, before);
  EXPECT_EQ(schedule_.trace(), Trace().text());
}

}  // namespace
}  // namespace tenon
