#include "tenon/transforms/schedule/common/concurrency.h"

#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "tenon/ir/build.h"
#include "tenon/ir/function.h"
#include "tenon/ir/rewrite.h"
#include "tenon/ir/stmt.h"
#include "tenon/tests/schedule_fixture.h"
#include "tenon/tests/support.h"

namespace tenon {
namespace {

using testing::HasSubstr;
using ConcurrencyTest = ScheduleFixture;

TEST_F(ConcurrencyTest, ALaterStepMayNotMakeAParallelLoopRace) {
  Use("def f(A: T.Buffer(4), B: T.Buffer(4)):\n S = T.alloc_buffer(4)\n"
      " for i in range(4): S[i] = A[i]\n for j in range(4): B[j] = S[j]");
  ASSERT_EQ(Try("sch.parallel(sch.get_loop('i'))"), "ok");
  const Stmt parallel = schedule_.func().body;
  const PrimFunc racing = schedule_.func().WithBody(
      RewriteEach<BufferStore>(parallel, [](const BufferStore& store, const Stmt& /*stmt*/) {
        return Stmt(BufferStore{store.buffer, {Index(0)}, store.value});
      }));
  EXPECT_THAT(MessageOf(CheckConcurrency(racing, parallel, /*may_race=*/true, /*strict_fp=*/false)),
              HasSubstr("the loop over 'i' could not be parallel"));
}

TEST_F(ConcurrencyTest, ALoopOnTheSameAxisMayOnlyFillSharedMemory) {
  ASSERT_EQ(Try("sch.bind(sch.get_loop('y'), 'threadIdx.x')"), "ok");
  EXPECT_THAT(Try("sch.bind(sch.get_loop('x'), 'threadIdx.x')"), HasSubstr("so is 'y' outside it"));
  EXPECT_THAT(Try("sch.bind(sch.get_loop('x'), 'blockIdx.x')"),
              HasSubstr("inside a loop over threads"));
}

TEST_F(ConcurrencyTest, WorkgroupsCannotShareWhatTheirKernelAllocates) {
  Use("def f(A: T.Buffer((2, 4)), B: T.Buffer((2, 4))):\n for i in range(2):\n  S = "
      "T.alloc_buffer(4)\n"
      "  for j in range(4): S[j] = A[i, j]\n  for k in range(4): B[i, k] = S[3 - k]");
  ASSERT_EQ(Try("sch.bind(sch.get_loop('i'), 'blockIdx.x')"), "ok");
  EXPECT_THAT(Try("sch.bind(sch.get_loop('j'), 'blockIdx.y')"), HasSubstr("cannot share 'S'"));
}

TEST_F(ConcurrencyTest, ThreadsShareOnlyTemporariesOfOneSize) {
  Use("def f(A: T.Buffer((2, 4))):\n for i in range(2):\n  S = T.alloc_buffer((i + 1, 4))\n"
      "  for j in range(4): S[i, j] = A[i, j]\n  for k in range(4): A[i, k] = S[i, 3 - k]");
  ASSERT_EQ(Try("sch.bind(sch.get_loop('j'), 'threadIdx.y')"), "ok");
  EXPECT_THAT(Try("sch.bind(sch.get_loop('i'), 'threadIdx.x')"),
              HasSubstr("the size of 'S' differs"));
}

}  // namespace
}  // namespace tenon
