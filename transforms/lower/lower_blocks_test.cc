#include "tenon/transforms/lower/lower_blocks.h"

#include "gtest/gtest.h"
#include "tenon/ir/function.h"
#include "tenon/tests/support.h"

namespace tenon {
namespace {

TEST(LowerBlocksTest, ResolvesAxesPredicatesAndAllocations) {
  const PrimFunc func = Func(R"(
def f(A: T.Buffer((4,))):
    for i in range(4):
        with T.block():
            vi = T.axis.spatial(4, i + 1)
            T.where(i < 3)
            B = T.alloc_buffer((1,))
            T.attr(0, "ignored", 1)
            B[0] = A[vi]
            A[vi] = B[0] + 1
)");
  const PrimFunc lowered = LowerBlocks(func);
  EXPECT_EQ(BodyOf(lowered), R"(
for i in range(4):
    if i < 3:
        vi: T.int32 = i + 1
        B = T.decl_buffer((1,), "float32")
        B[0] = A[vi]
        A[vi] = B[0] + T.float32(1.0)
)");
  ExpectSameMeaning(func, lowered);
}

}  // namespace
}  // namespace tenon
