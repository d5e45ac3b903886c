#include "tenon/transforms/memory/clear_temporaries.h"

#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "tenon/ir/function.h"
#include "tenon/tests/support.h"

namespace tenon {
namespace {

using testing::HasSubstr;

TEST(ClearTemporariesTest, ClearsJustWhatMayBeReadUnwritten) {
  const PrimFunc func = Must(CheckTemporaries(WideFunc(R"(
def f(A: T.Buffer(4), B: T.Buffer(4)):
    Full = T.decl_buffer(4)
    Some = T.decl_buffer(4)
    for j in range(4):
        Full[j] = A[j]
        if A[j] > 2.0:
            Some[j] = A[j]
    for j in range(4):
        B[j] = Full[j] * Some[j]
)")));
  EXPECT_THAT(BodyOf(ClearTemporaries(func, /*on_gpu=*/false)),
              testing::AllOf(HasSubstr("Some[i] = "), testing::Not(HasSubstr("Full[i] = "))));
}

TEST(ClearTemporariesTest, RefusesATemporaryPastTheLimit) {
  EXPECT_THAT(
      MessageOf(CheckTemporaries(WideFunc(R"(
def f(B: T.Buffer(1)):
    X = T.alloc_buffer((2**21, 2**20))
    X[0, 0] = 1
    B[0] = X[0, 0]
)"))),
      testing::AllOf(testing::StartsWith("test.tir:3:"), HasSubstr("more than 2^40 elements")));
}

}  // namespace
}  // namespace tenon
