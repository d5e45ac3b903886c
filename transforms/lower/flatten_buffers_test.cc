#include "tenon/transforms/lower/flatten_buffers.h"

#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "tenon/ir/function.h"
#include "tenon/tests/support.h"

namespace tenon {
namespace {

TEST(FlattenBuffersTest, HonoursStridesOffsetsAndRankZero) {
  const PrimFunc func = WideFunc(R"(
def f(A: T.Buffer((2, 3), strides=(1, 4)), S: T.Buffer(())):
    B = T.decl_buffer((2, 3))
    Last = T.decl_buffer((3,), data=B.data, elem_offset=3)
    for i, j in T.grid(2, 3):
        B[i, j] = A[i, j]
    S[()] = Last[1]
)");
  const PrimFunc flat = FlattenBuffers(func);
  EXPECT_THAT(BodyOf(flat),
              testing::EndsWith("B[i * 3 + j] = A_flat[i + j * 4]\nS_flat[0] = Last[4]\n"));
  ExpectSameMeaning(func, flat);
}

TEST(FlattenBuffersTest, ASizeThatWouldWrapIsRefused) {
  EXPECT_THAT(BodyOf(FlattenBuffers(WideFunc("def f():\n B = T.decl_buffer((2 ** 32, 2 ** 32))"))),
              testing::HasSubstr("assert False, \"out of memory for 'B'\""));
}

}  // namespace
}  // namespace tenon
