#include "tenon/ir/semantics/index_arithmetic.h"

#include "gtest/gtest.h"
#include "tenon/ir/equality.h"
#include "tenon/ir/function.h"
#include "tenon/tests/support.h"

namespace tenon {
namespace {

TEST(IndexArithmeticTest, AnIndexIsWideAndAValueWraps) {
  EXPECT_EQ(BodyOf(WideFunc(R"(
def f(A: T.Buffer((8,), "int32")):
    for i in range(4):
        x = i * 65536
        unused = i + 1
        A[x * 65536 // 65536 // 65536] = x * 65536
)")),
            R"(
for i in range(4):
    x: T.int64 = i * 65536
    unused: T.int32 = T.Cast("int32", i) + 1
    A[x * 65536 // 65536 // 65536] = T.Cast("int32", x) * 65536
)");
}

TEST(IndexArithmeticTest, LoadedDataAndNarrowCastsStillWrap) {
  EXPECT_EQ(Interpreted(Func(R"(
def f(A: T.Buffer((3,), "uint8")):
    A[0] = 255
    A[A[0] + T.uint8(2)] = 7
    for i in range(258, 259):
        A[T.Cast("uint8", i)] = 9
)")),
            "255 7 9");
}

TEST(IndexArithmeticTest, WideningTwiceChangesNothing) {
  const PrimFunc wide = WideFunc(R"(
def f(a: T.handle):
    n = T.int32()
    A = T.match_buffer(a, (n * 2,), "int32")
    for i in range(n):
        j = i * 2
        A[j + A[j] % 2] = j
)");
  EXPECT_TRUE(StructurallyEqual(wide, WidenIndexArithmetic(wide)));
}

}  // namespace
}  // namespace tenon
