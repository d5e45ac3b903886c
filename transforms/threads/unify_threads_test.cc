#include "tenon/transforms/threads/unify_threads.h"

#include <string_view>

#include "absl/strings/str_cat.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "tenon/ir/function.h"
#include "tenon/tests/support.h"
#include "tenon/transforms/normalize/simplify.h"

namespace tenon {
namespace {

using testing::HasSubstr;

TEST(UnifyThreadsTest, LeavesOneLoopForEachAxis) {
  const PrimFunc func = GpuFunc(R"(
def f(A: T.Buffer(20)):
    for i in threads(8):
        A[i] = 1
        T.tvm_storage_sync("shared")
        if i < 8:
            for j in threads(20):
                A[j] = 2
)");
  const PrimFunc unified = Must(UnifyThreads(func, /*for_gpu=*/true));
  EXPECT_FALSE(AreThreadsUnified(func));
  EXPECT_TRUE(AreThreadsUnified(unified));
  EXPECT_EQ(BodyOf(SimplifyFunction(unified)), R"(
for thread_x in T.thread_binding(20, thread="threadIdx.x"):
    if thread_x < 8:
        A[thread_x] = T.float32(1.0)
        for round in range(3):
            if round * 8 + thread_x < 20:
                A[round * 8 + thread_x] = T.float32(2.0)
)");
  ExpectSameMeaning(func, unified);
}

TEST(UnifyThreadsTest, RefusesWhatAGpuCannotLaunch) {
  const auto error = [](std::string_view body) {
    return MessageOf(UnifyThreads(
        GpuFunc(absl::StrCat("def f(A: T.Buffer(9, 'int32'), n: T.int32):\n ", body)), true));
  };
  EXPECT_THAT(error("for t in threads(n): A[t] = 0"),
              HasSubstr("3:6: error: the number of threads along threadIdx.x must be a constant"));
  EXPECT_EQ(error("for t in threads(T.min(n, 9)): A[t] = 0"), "ok");
  EXPECT_THAT(
      error("for t in threads(2):\n  A[t] += 1\n  for b in blocks(2): A[2 + b * 2 + t] = 0"),
      HasSubstr("4:3: error: this is in a kernel that has a loop over blockIdx.x"));
  EXPECT_THAT(error("for t in threads(2):\n  W = T.decl_buffer(2)\n  for b in blocks(2): W[b] = 0"),
              HasSubstr("cannot share 'W'"));
  EXPECT_THAT(error("for t in threads(2):\n  for b in blocks(A[t]): A[b] = 0"),
              HasSubstr("cannot tell how many workgroups"));
}

}  // namespace
}  // namespace tenon
