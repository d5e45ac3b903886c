#include "tenon/analysis/cost/work.h"

#include <utility>

#include "absl/strings/str_cat.h"
#include "gtest/gtest.h"
#include "tenon/ir/build.h"
#include "tenon/ir/scalar.h"
#include "tenon/tests/support.h"

namespace tenon {
namespace {

TEST(WorkTest, CountsStoresTimesIterations) {
  EXPECT_EQ(EstimateWork(Func("def f(A: T.Buffer(1), n: T.int32):\n for i, j in T.grid(5000, n): "
                              "A[0] = 0; A[0] = 1")
                             .body),
            5000 * 1024 * 2);
}

TEST(WorkTest, AFormulaFollowsTheSizesAndTakesATrianglesLongestRow) {
  const PrimFunc func = WideFunc(R"(
def f(A: T.Buffer(1, "int64"), n: T.int64):
    for i in T.parallel(n):
        rest = n - i
        for j in range(T.min(i, rest)): A[0] = 0
        for k in range(A[0]): A[0] = 1
)");
  const Expr formula = IterationWorkFormula(*LoopNamed(func, "i").As<For>());
  CallData::Given given;
  given.emplace("n", Scalar::FromInt(kInt64, 100));
  const Buffer& result = func.params[0].buffer;
  EXPECT_EQ(Interpreted(func.WithBody(StoreTo(result, {Index(0)}, CastTo(kInt64, formula))),
                        std::move(given)),
            absl::StrCat(50 + 1024));
  EXPECT_FALSE(IterationWorkFormula(*LoopNamed(func, "j").As<For>()));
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
