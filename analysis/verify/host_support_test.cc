#include "tenon/analysis/verify/host_support.h"

#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "tenon/tests/support.h"

namespace tenon {
namespace {

TEST(HostSupportTest, ReportsAllThatCannotRun) {
  EXPECT_THAT(MessageOf(CheckHostSupport(Func(R"(
def f(A: T.Buffer((4,))):
    T.evaluate(T.call_packed("tvm.contrib.sort"))
    T.evaluate(T.tvm_struct_get(A.data, 0, 1, "handle"))
)"))),
              testing::AllOf(testing::HasSubstr("3:16: error: T.call_packed"),
                             testing::HasSubstr("4:16: error: T.tvm_struct_get")));
}

TEST(HostSupportTest, ThreadsCanRunAnywhere) {
  EXPECT_EQ(MessageOf(CheckHostSupport(Func(
                "def f(A: T.Buffer(4)):\n for t in T.thread_binding(4, 'threadIdx.x'): A[t] = 0"))),
            "ok");
}

}  // namespace
}  // namespace tenon
