#include "tenon/te/compute.h"

#include <limits>

#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "tenon/ir/data_type.h"
#include "tenon/te/axis.h"
#include "tenon/te/lower.h"
#include "tenon/te/reduction.h"
#include "tenon/te/tensor.h"
#include "tenon/te/testing.h"
#include "tenon/te/value.h"
#include "tenon/tests/support.h"

namespace tenon::te {
namespace {

using testing::HasSubstr;
using ComputeTest = TeTest;

TEST_F(ComputeTest, AFormulaBecomesPlainLoops) {
  const Value n = Size("n");
  const Tensor A = Placeholder({n, 7}, "A");
  const Tensor B = Placeholder({7, 19}, "B");
  const Value scale = Parameter("scale", kFloat32);
  const Axis k = ReduceAxis(7);
  const Tensor C = Compute({n, 19}, [&](auto i, auto j) { return Sum(A(i, k) * B(k, j), k); }, "C");
  const Tensor D = Compute({n, 19}, [&](const Indices& i) { return C(i) * scale; }, "D");
  ExpectSameAs(R"(
def f(a: T.handle, B: T.Buffer((7, 19)), scale: T.float32, d: T.handle):
    n = T.int64()
    A = T.match_buffer(a, (n, 7))
    D = T.match_buffer(d, (n, 19))
    for i, j in T.grid(n, 19):
        D[i, j] = 0
        for k in range(7): D[i, j] += A[i, k] * B[k, j]
        D[i, j] *= scale
)",
               {A, B, scale, D});
}

TEST_F(ComputeTest, AStageMayHaveSeveralOutputsOrNoDimensions) {
  const auto outputs = Compute<2>({3}, [](auto i) { return Values{i * i, i * 0.5}; }, "both");
  const Axis k = ReduceAxis(1, 3);
  const Tensor total = Compute({}, [&] { return Sum(outputs[0](k), k).Init(100); });
  EXPECT_EQ(outputs[1].name(), "both.v1");
  EXPECT_EQ(ValuesOf({outputs[1], total}), "0.0 0.5 1.0 105");
  ExpectSameAsUnscheduled({}, {outputs[1], total});
}

TEST_F(ComputeTest, AnEmptyReductionGivesItsIdentity) {
  const Axis none = ReduceAxis(0);
  const Value x = Cast(kFloat32, none);
  EXPECT_EQ(ValuesOf({Compute({}, [&] { return Sum(x, none); }),
                      Compute({}, [&] { return Product(x, none); }),
                      Compute({}, [&] { return ReduceMax(x, none); }),
                      Compute({}, [&] { return ReduceMin(Cast(kInt8, none), none); }),
                      Compute<2>({}, [&] { return ArgMax(x, none); })[0]}),
            "0.0 1.0 -inf 127 -1");
}

TEST_F(ComputeTest, WhereSkipsPointsButNeverTheInitialValue) {
  const Tensor X = Constants({4}, {1, -2, 4, 8});
  const Axis k = ReduceAxis(6);
  const Tensor Y = Compute(
      {3}, [&](auto i) { return Sum(X(k), k).Where(k < 4 && i != 1 && X(k) > 0).Init(16); });
  EXPECT_EQ(ValuesOf({Y}), "29 16 29");
  const Reducer count(0, [](auto so_far, auto /*next*/) { return so_far + 1; });
  EXPECT_EQ(ValuesOf({Compute({}, [&] { return count(X(k), k).Where(k < 4 && X(k) > 0); })}), "3");
  ExpectSameAsUnscheduled({}, {Y});
}

TEST_F(ComputeTest, AReductionAxisMayDependOnAnIndex) {
  const Tensor X = Constants({4}, {1, 2, 4, 8});
  const Tensor Y = Compute({4}, [&](auto i) {
    const Axis k = ReduceAxis(i + 1);
    return Sum(X(k), k);
  });
  EXPECT_EQ(ValuesOf({Y}), "1 3 7 15");
  ExpectSameAsUnscheduled({}, {Y});
}

TEST_F(ComputeTest, AnArgMaxIsTheFirstOfTheLargestOrOfTheNans) {
  const double nan = std::numeric_limits<double>::quiet_NaN();
  const double low = -std::numeric_limits<double>::infinity();
  const Tensor X = Constants({3, 4}, {1.0, 5.0, 5.0, 0.0, 9.0, nan, 3.0, nan, low, low, low, low});
  const Axis k = ReduceAxis(4);
  const auto largest = Compute<2>({3}, [&](auto i) { return ArgMax(X(i, k), k); });
  const auto least = Compute<2>({3}, [&](auto i) { return ArgMin(X(i, k), k, kInt64); });
  EXPECT_EQ(ValuesOf({largest[0], largest[1], least[0]}), "1 1 0 5.0 nan -inf 3 1 0");
  ExpectSameAsUnscheduled({}, {largest[0], largest[1], least[0]});
  EXPECT_EQ(ValuesOf({Compute<2>({}, [] { return ArgMax(1.0, ReduceAxis(-2, 3)); })[0]}), "-2");
}

TEST_F(ComputeTest, ATupleReducerReadsAllItsPartsBeforeItWritesAny) {
  const Reducer fibonacci(
      {0, 1}, [](const Values& a, const Values& /*b*/) { return Values{a[1], a[0] + a[1]}; });
  const Axis k = ReduceAxis(10);
  const auto pair = Compute<2>({}, [&] { return fibonacci({k, k}, k); });
  EXPECT_EQ(ValuesOf({pair[0], pair[1]}), "55 89");
  ExpectSameAsUnscheduled({}, {pair[0], pair[1]});
}

TEST(ComputeMistakeTest, TheErrorNamesTheStageWhereItWasMade) {
  const Tensor A = Placeholder({4, 4}, "A");
  const Axis k = ReduceAxis(4);
  const auto error = [&](const auto& formula) {
    const Tensor B = Compute({4}, formula, "B");
    return MessageOf(Lower({A, Compute({4}, [&](auto i) { return B(i) + 1; }, "later")}));
  };
  EXPECT_EQ(error([&](auto i) { return A(i); }),
            "error: stage 'B': 'A' has 2 dimension(s), but is given 1 index(es)");
  EXPECT_EQ(error([&](auto i) { return A(i, 0.5); }),
            "error: stage 'B': an index of 'A' must be an integer, not float32");
  EXPECT_EQ(error([&](auto i, auto j) { return A(i, j); }),
            "error: stage 'B': its formula takes 2 index(es), but its shape has 1 dimension(s)");
  EXPECT_EQ(error([&](auto i) { return ArgMax(A(i, k), k); }),
            "error: stage 'B': its formula gives 2 value(s); use Compute<2>");
  EXPECT_EQ(error([&](auto i) { return Sum(A(i, k), {k, k}); }),
            "error: stage 'B', axis 'k': it is reduced over twice");
  EXPECT_EQ(error([&](auto i) { return Sum(A(i, k), k).Init(A(i, k)); }),
            "error: stage 'B', axis 'k': the initial value uses it");
  EXPECT_EQ(error([&](auto i) { return Sum(A(i, 0), ReduceAxis(2.5, "r")); }),
            "error: stage 'B', axis 'r': its extent must be an integer, not float32");
  EXPECT_EQ(error([&](auto i) { return Sum(A(i, k), k).Init(i); }),
            "error: stage 'B': it reduces float32, but its initial value is int64");
  EXPECT_THAT(error([&](auto i) { return A(i, k); }),
              HasSubstr("stage 'B': it uses 'k', which is not one of its axes"));
  const Tensor bad = Placeholder({-1}, "N");
  EXPECT_EQ(Placeholder({bad.shape()[1]}, "after").status(), bad.status());
  EXPECT_EQ(bad.siblings()[1].status(), bad.status());
  EXPECT_THAT(MessageOf(bad.status()), HasSubstr("stage 'N': the extent of dimension 0 is -1"));
}

}  // namespace
}  // namespace tenon::te
