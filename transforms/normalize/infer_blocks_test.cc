#include "tenon/transforms/normalize/infer_blocks.h"

#include "gtest/gtest.h"
#include "tenon/ir/function.h"
#include "tenon/ir/stmt.h"
#include "tenon/tests/support.h"

namespace tenon {
namespace {

TEST(InferBlocksTest, RecognizesAReductionInPlainLoops) {
  const PrimFunc func = WideFunc(R"(
def f(a: T.handle, C: T.Buffer((4,))):
    n = T.int64()
    A = T.match_buffer(a, (4, n))
    for i in range(4):
        C[i] = 1
        for k in range(n):
            x = A[i, k]
            C[i] += x * x
    for i in range(4):
        C[i] *= 2
)");
  const PrimFunc blocks = InferBlocks(func);
  EXPECT_EQ(BodyOf(blocks), R"(
for i, k in T.grid(4, n):
    with T.block("C"):
        vi, vk = T.axis.remap("SR", [i, k])
        with T.init():
            C[vi] = T.float32(1.0)
        C[vi] = C[vi] + A[vi, vk] * A[vi, vk]
for i in range(4):
    with T.block("C_1"):
        vi = T.axis.spatial(4, i)
        C[vi] = C[vi] * T.float32(2.0)
)");
  ExpectSameMeaning(func, blocks);
}

TEST(InferBlocksTest, ANamedBlockKeepsItsName) {
  const PrimFunc func = InferBlocks(WideFunc(R"(
def f(A: T.Buffer(4)):
    for i in range(4): A[i] = 0
    with T.block("A"): A[0] = 1
)"));
  EXPECT_TRUE(BlockNamed(func, "A").As<Block>()->axes.empty());
  EXPECT_EQ(BlockNamed(func, "A_1").As<Block>()->axes.size(), 1);
}

}  // namespace
}  // namespace tenon
