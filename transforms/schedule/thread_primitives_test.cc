

#include "tenon/transforms/schedule/thread_primitives.h"

#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "tenon/ir/scoped_memory.h"
#include "tenon/ir/stmt.h"
#include "tenon/ir/threads.h"
#include "tenon/tests/schedule_fixture.h"
#include "tenon/tests/support.h"

namespace tenon {
namespace {

using ThreadPrimitivesTest = ScheduleFixture;
using testing::HasSubstr;

constexpr ThreadAxis kBlocks{ThreadLevel::kWorkgroup, 0};
constexpr ThreadAxis kThreads{ThreadLevel::kThread, 0};

TEST_F(ThreadPrimitivesTest, BindsIndependentLoopsAndThreadsOfAReduction) {
  Use("def f(A: T.Buffer((4, 5)), S: T.Buffer(4)):\n for i, k in T.grid(4, 5): S[i] += A[i, k]");
  EXPECT_THAT(MessageOf(schedule_.Bind(Loop("k"), kBlocks)), HasSubstr("may meet"));
  EXPECT_EQ(MessageOf(schedule_.Bind(Loop("i"), kBlocks)), "ok");
  EXPECT_EQ(MessageOf(schedule_.Bind(Loop("k"), kThreads)), "ok");
  EXPECT_TRUE(IsMarked(*LoopNamed(schedule_.func(), "i").As<For>(), kIndependentKey));
  EXPECT_FALSE(IsMarked(*LoopNamed(schedule_.func(), "k").As<For>(), kIndependentKey));
  EXPECT_THAT(schedule_.trace(), HasSubstr("sch.bind(l1, \"blockIdx.x\")"));
}

TEST_F(ThreadPrimitivesTest, ScopedMemoryMustBeMadeGlobalFirst) {
  Use("def f(A: T.Buffer(4)):\n L = T.decl_buffer(4, scope='local')\n for i in range(4): L[i] = "
      "i\n for j in range(4): A[j] = L[3 - j]");
  EXPECT_THAT(MessageOf(schedule_.Bind(Loop("i"), kThreads)), HasSubstr("whose scope is local"));
  EXPECT_EQ(MessageOf(schedule_.MakeGlobal(ScopedMemory::Find(schedule_.func().body).ordinary[0])),
            "ok");
  EXPECT_EQ(MessageOf(schedule_.Bind(Loop("i"), kThreads)), "ok");
}

}  // namespace
}  // namespace tenon
