#include "tenon/transforms/memory/shrink_buffers.h"

#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "tenon/ir/equality.h"
#include "tenon/ir/function.h"
#include "tenon/tests/support.h"
#include "tenon/transforms/normalize/simplify.h"

namespace tenon {
namespace {

TEST(ShrinkBuffersTest, KeepsAConstantBoxRoundWhatIsUsed) {
  const PrimFunc func = WideFunc(R"(
def f(a: T.handle):
    n = T.int64()
    A = T.match_buffer(a, (n,))
    for i in range((n + 3) // 4):
        B = T.decl_buffer((9, n))
        for j in range(4):
            if i * 4 + j < n:
                B[5, i * 4 + j] = A[i * 4 + j]
        A[i * 4] = B[5, i * 4] + 1
)");
  const PrimFunc shrunk = ShrinkBuffers(func);
  EXPECT_THAT(BodyOf(SimplifyFunction(shrunk)),
              testing::AllOf(testing::HasSubstr("B = T.decl_buffer((1, 4)"),
                             testing::HasSubstr("B[0, j] =")));
  ExpectSameMeaning(func, shrunk);
}

TEST(ShrinkBuffersTest, LeavesABufferThatHasAView) {
  const PrimFunc func = WideFunc(R"(
def f(A: T.Buffer((1,))):
    B = T.decl_buffer((4, 4))
    Flat = T.decl_buffer((16,), data=B.data)
    B[1, 1] = 3
    A[0] = Flat[5]
)");
  EXPECT_TRUE(StructurallyEqual(ShrinkBuffers(func), func));
}

}  // namespace
}  // namespace tenon
