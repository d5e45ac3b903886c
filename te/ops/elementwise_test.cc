#include "tenon/te/ops/elementwise.h"

#include <limits>
#include <string>
#include <utility>

#include "gtest/gtest.h"
#include "tenon/ir/data_type.h"
#include "tenon/te/ops/operators.h"
#include "tenon/te/ops/testing.h"
#include "tenon/te/tensor.h"
#include "tenon/te/testing.h"
#include "tenon/te/value.h"

namespace tenon::te::ops {
namespace {

using ElementwiseTest = OperatorTest;

TEST_F(ElementwiseTest, OperandsBroadcast) {
  const Tensor A = Placeholder({n, 1, 19}, "A");
  const Tensor B = Placeholder({3, 1}, "B");
  const Tensor C = Placeholder({}, "C");
  Expect({A, B, C}, Maximum((A + B) * C - 1, Minimum(2 / (B * B + 1), 0.75)), "float32[n, 3, 19]",
         R"(
for i, j, k in T.grid(n, 3, 19):
    Y[i, j, k] = T.max((A[i, 0, k] + B[j, 0]) * C[()] - 1, T.min(2 / (B[j, 0] * B[j, 0] + 1), 0.75)))");
}

TEST_F(ElementwiseTest, WhereClipAndCast) {
  const Tensor M = Placeholder({19}, kBool, "M");
  const Tensor A = Placeholder({n, 19}, kInt8, "A");
  Expect({M, A}, Cast(kInt32, Where(M, Clip(A, -2, 3), 7)) / 2, "int32[n, 19]", R"(
for i, j in T.grid(n, 19):
    Y[i, j] = T.if_then_else(M[j], T.min(T.max(T.Cast("int32", A[i, j]), -2), 3), 7) // 2)");
}

TEST_F(ElementwiseTest, Activations) {
  const Tensor X = Placeholder({n, 19}, "X");
  const std::pair<Tensor, std::string> cases[] = {{Relu(X), "T.max(x, 0)"},
                                                  {LeakyRelu(X, 0.1), "T.max(x, x * 0.1)"},
                                                  {Gelu(X), "x * (1 + T.erf(x / T.sqrt(2.0))) / 2"},
                                                  {Silu(X), "x / (1 + T.exp(-x))"},
                                                  {Sigmoid(X), "1 / (1 + T.exp(-x))"},
                                                  {Tanh(X), "T.tanh(x)"},
                                                  {Apply(X, te::Sin), "T.sin(x)"}};
  for (const auto& [result, formula] : cases)
    Expect(X, result, "float32[n, 19]",
           "for i, j in T.grid(n, 19):\n    x = X[i, j]\n    Y[i, j] = " + formula);
}

TEST_F(ElementwiseTest, ANanIsKept) {
  const Tensor X = Constants({2}, {std::numeric_limits<double>::quiet_NaN(), -3.0});
  EXPECT_EQ(ValuesOf({Relu(X), Clip(X, -1, 1)}), "nan 0.0 nan -1.0");
}

TEST_F(ElementwiseTest, AMistakeNamesItsStage) {
  EXPECT_EQ(MistakeOf(Relu(Placeholder({n, 3}, "A") + Placeholder({4, 1}, "B"))),
            "'add': cannot broadcast dimension -2: its extents are n and 4");
  EXPECT_EQ(MistakeOf(Gelu(Placeholder({3}, kInt32, "I"))), "'gelu': erf does not take int32");
}

}  // namespace
}  // namespace tenon::te::ops
