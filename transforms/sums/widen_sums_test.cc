#include "tenon/transforms/sums/widen_sums.h"

#include "gtest/gtest.h"
#include "tenon/ir/function.h"
#include "tenon/tests/support.h"

namespace tenon {
namespace {

TEST(WidenSumsTest, TheResultNoLongerDependsOnTheInterpretersCare) {
  const PrimFunc func = WideFunc(R"(
def f(S: T.Buffer(2, "float16")):
    for i in range(2):
        S[i] = 2048
    for k, i in T.grid(100, 2):
        S[i] += T.float16(1)
)");
  const PrimFunc widened = WidenSums(func);
  ExpectSameMeaning(func, widened);
  EXPECT_EQ(Interpreted(widened, {}, {.strict_fp = true}), "2148.0 2148.0");
}

TEST(WidenSumsTest, AnUpdateInPlaceIsLeftAlone) {
  const PrimFunc func = WideFunc(R"(
def f(A: T.Buffer(8, "float16"), S: T.Buffer(8, "float16")):
    for i in range(8):
        S[i] += A[i] * A[i]
)");
  EXPECT_EQ(BodyOf(WidenSums(func)), BodyOf(func));
}

}  // namespace
}  // namespace tenon
