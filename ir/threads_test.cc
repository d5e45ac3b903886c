#include "tenon/ir/threads.h"

#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "tenon/ir/function.h"
#include "tenon/tests/support.h"

namespace tenon {
namespace {

TEST(ThreadsTest, ReadsTheNamesOfAxes) {
  for (const char* name : {"blockIdx.x", "threadIdx.z", "vthread.y"})
    EXPECT_EQ(ThreadAxis::FromName(name)->name(), name);
  EXPECT_EQ(ThreadAxis::FromName("vthread")->level, ThreadLevel::kVirtual);
  for (const char* name : {"", "x", "threadIdx", "threadIdx.w", "warp.x"})
    EXPECT_FALSE(ThreadAxis::FromName(name)) << name;
}

TEST(ThreadsTest, ALaunchEndsWhereAnAxisRepeats) {
  const PrimFunc func = GpuFunc(
      "def f(A: T.Buffer(4)):\n for b in blocks(2):\n  for t in threads(2):\n   for u in "
      "threads(4): A[u] = 0");
  const Launch launch = Launch::Of(func.body);
  EXPECT_EQ(launch.loops().size(), 2);
  EXPECT_EQ(launch.body, LoopNamed(func, "u"));
}

TEST(ThreadsTest, AtomicsGiveTheOldValue) {
  EXPECT_EQ(Interpreted(
                Func("def f(A: T.Buffer(2, 'int32')):\n A[0] = 5\n A[1] = T.atomic_add(A[0], 2)")),
            "7 5");

  EXPECT_THAT(MessageOf(TryFunc("def f(A: T.Buffer(2, 'int8')): T.atomic_add(A[0], 2)")),
              testing::HasSubstr("32- or 64-bit"));
}

}  // namespace
}  // namespace tenon
