#include "tenon/transforms/lower/widen_offsets.h"

#include "gtest/gtest.h"
#include "tenon/tests/support.h"

namespace tenon {
namespace {

TEST(WidenOffsetsTest, MovesAConstantOutUnlessTheSumMayWrapIntoBounds) {
  const PrimFunc func = WideFunc(R"(
def f(a: T.handle, I: T.Buffer(1, "int32"), B: T.Buffer(9)):
    n = T.int64()
    A = T.match_buffer(a, (n,))
    B[I[0] - 1] = A[I[0] + 1] + A[I[0] - 1]
)");
  EXPECT_EQ(BodyOf(WidenOffsets(func)), R"(
B[T.Cast("int64", I[0]) + -1] = A[T.Cast("int64", I[0]) + 1] + A[T.Cast("int64", I[0] - 1)]
)");
}

}  // namespace
}  // namespace tenon
