#include "tenon/analysis/host_support.h"

#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "tenon/tests/support.h"

namespace tenon {
namespace {

TEST(HostSupportTest, ReportsAllThatCannotRun) {
  EXPECT_THAT(MessageOf(CheckHostSupport(Func(R"(
def f(A: T.Buffer((4,))):
    T.evaluate(T.call_extern("int32", "puts", "hello"))
    S = T.alloc_buffer((4,), scope="shared")
    for t in T.thread_binding(4, thread="threadIdx.x"):
        S[t] = A[t]
)"))),
              testing::AllOf(testing::HasSubstr("3:16: error: T.call_extern"),
                             testing::HasSubstr("5:9: error: GPU threads that share")));
}

TEST(HostSupportTest, IndependentThreadsAreLoops) {
  EXPECT_EQ(MessageOf(CheckHostSupport(Func(
                "def f(A: T.Buffer(4)):\n for t in T.thread_binding(4, 'threadIdx.x'): A[t] = 0"))),
            "ok");
}

}  // namespace
}  // namespace tenon
