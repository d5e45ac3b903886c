#include "tenon/ir/interpreter/interpreter.h"

#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "tenon/ir/function.h"
#include "tenon/tests/support.h"

namespace tenon {
namespace {

using testing::StartsWith;

// tests/conformance_test.cc has the meaning of each operation.

TEST(InterpreterTest, RefusesAnIndexOutsideItsDimension) {
  EXPECT_THAT(Interpreted(Func("def f(A: T.Buffer((2, 3))):\n  A[0, 3] = 1")),
              StartsWith("test.tir:3:3: error: index [0, 3] is outside 'A', of shape (2, 3)"));
  EXPECT_THAT(Interpreted(Func("def f(A: T.Buffer((2, 3))):\n  A.data[6] = 1")),
              StartsWith("test.tir:3:3: error: index [6] is outside 'A'"));
}

TEST(InterpreterTest, ATemporaryStartsUnwrittenEachTime) {
  EXPECT_THAT(
      Interpreted(Func(R"(
def f(A: T.Buffer((2,))):
    for i in range(2):
        B = T.alloc_buffer((1,))
        if i == 0:
            B[0] = 1
        A[i] = B[0]
)")),
      StartsWith("test.tir:7:16: error: this reads an element of 'B' that was never written"));
}

TEST(InterpreterTest, SelectEvaluatesBothSides) {
  EXPECT_THAT(Interpreted(Func("def f(A: T.Buffer(1)):\n  A[0] = T.Select(True, 1.0, A[1])")),
              testing::HasSubstr("is outside"));
}

TEST(InterpreterTest, ToleranceGrowsWithTheLengthOfASum) {
  const PrimFunc func = Func(R"(
def f(S: T.Buffer((3,))):
    for n in range(3):
        S[n] = 1
        for k in range(n * n * 50):
            S[n] += 0.1
)");
  CallData call = Must(CallData::Prepare(func, {}, 0));
  Tolerances tolerances;
  ASSERT_EQ(MessageOf(Interpret(func, call.Arguments(), {}, &tolerances)), "ok");
  EXPECT_FALSE(tolerances[0].contains(0));
  // There is a rounding for each term, and one at each end.
  EXPECT_NEAR(tolerances[0][4], 52 * 0x1p-23 * 6, 1e-7);
  EXPECT_NEAR(tolerances[0][8], 202 * 0x1p-23 * 21, 1e-6);
}

}  // namespace
}  // namespace tenon
