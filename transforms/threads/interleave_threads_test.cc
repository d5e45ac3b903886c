#include "tenon/transforms/threads/interleave_threads.h"

#include "gtest/gtest.h"
#include "tenon/ir/function.h"
#include "tenon/ir/threads.h"
#include "tenon/tests/support.h"
#include "tenon/transforms/threads/place_barriers.h"

namespace tenon {
namespace {

TEST(InterleaveThreadsTest, VirtualThreadsShareTheWorkThatTheyHaveInCommon) {
  const PrimFunc func = GpuFunc(R"(
def f(A: T.Buffer((3, 2)), B: T.Buffer((2, 2))):
    for t in threads(2):
        S = T.decl_buffer((2,), scope="shared")
        for v in T.thread_binding(2, "vthread"):
            Sum = T.decl_buffer((), scope="local")
            Sum[()] = 0
            for k in range(3):
                S[t] = A[k, t]
                Sum[()] += S[v]
            B[v, t] = Sum[()]
)");
  const PrimFunc interleaved = Must(InterleaveVirtualThreads(func));
  EXPECT_EQ(BodyOf(interleaved), R"(
for t in T.thread_binding(2, thread="threadIdx.x"):
    S = T.decl_buffer((2,), "float32", scope="shared")
    Sum = T.decl_buffer((2,), "float32", scope="local")
    for v in T.unroll(2):
        Sum[v] = T.float32(0.0)
    for k in range(3):
        S[t] = A[k, t]
        for v in T.unroll(2):
            Sum[v] = Sum[v] + S[v]
    for v in T.unroll(2):
        B[v, t] = Sum[v]
)");
  ExpectSameMeaning(func, interleaved);
}

TEST(InterleaveThreadsTest, TheCpuKeepsEachThreadsLetsAndCountsEachUpdate) {
  const PrimFunc func = GpuFunc(
      "def f(A: T.Buffer(4), N: T.Buffer(())):\n for t in threads(4):\n  x = A[3 - t]\n  A[t] = "
      "x\n  N[()] += 1");
  const PrimFunc serial = Must(InterleaveThreads(Must(PlaceBarriers(func))));
  EXPECT_FALSE(ContainsKernel(serial.body) || ContainsBarrier(serial.body));
  ExpectSameMeaning(func, serial);
}

}  // namespace
}  // namespace tenon
