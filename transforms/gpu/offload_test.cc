#include "tenon/transforms/gpu/offload.h"

#include "gtest/gtest.h"
#include "tenon/ir/function.h"
#include "tenon/tests/support.h"

namespace tenon {
namespace {

TEST(OffloadTest, LeavesTheHostOnlyWhatKernelsNeed) {
  const PrimFunc func = GpuFunc(R"(
def f(A: T.Buffer(4, "int64")):
    x = A[0]
    A[1] = x
    n = A[1] % 4
    A[2] = 0
    for b in blocks(n):
        A[b] = 1
)");
  const PrimFunc offloaded = OffloadSerialCode(func);
  EXPECT_EQ(BodyOf(offloaded), R"(
for thread in T.thread_binding(1, thread="threadIdx.x"):
    x: T.int64 = A[0]
    A[1] = x
n: T.int64 = A[1] % 4
for thread in T.thread_binding(1, thread="threadIdx.x"):
    A[2] = 0
for b in T.thread_binding(n, thread="blockIdx.x"):
    A[b] = 1
)");
  ExpectSameMeaning(func, offloaded);
}

TEST(OffloadTest, AScopedTemporaryOfTheHostLastsFromKernelToKernel) {
  const PrimFunc func = GpuFunc(R"(
def f(A: T.Buffer(4, "int32")):
    L = T.alloc_buffer(1, "int32", scope="local")
    S = T.alloc_buffer(1, "int32", scope="shared")
    L[0] = A[0]
    S[0] = A[1]
    for b in blocks(4):
        A[b] = 1
    L[0] += S[0]
    S[0] += L[0]
    A[2] = S[0]
)");
  ExpectSameMeaning(func, OffloadSerialCode(func));
}

}  // namespace
}  // namespace tenon
