#include "tenon/analysis/cost/work.h"

#include "gtest/gtest.h"
#include "tenon/tests/support.h"

namespace tenon {
namespace {

TEST(WorkTest, CountsStoresTimesIterations) {
  EXPECT_EQ(EstimateWork(Func("def f(A: T.Buffer(1), n: T.int32):\n for i, j in T.grid(5000, n): "
                              "A[0] = 0; A[0] = 1")
                             .body),
            5000 * 1024 * 2);
}

TEST(WorkTest, CountsTheMathsCallsThatChangeAlongARow) {
  EXPECT_EQ(EstimateMathsCalls(Func(R"(
def f(A: T.Buffer((3, 7)), S: T.Buffer(3)):
    for i, j in T.grid(3, 7): A[i, j] = T.exp(T.sin(A[i, j])) * T.rsqrt(S[i])
)")
                                   .body),
            3 * 7 * 2);
}

}  // namespace
}  // namespace tenon
