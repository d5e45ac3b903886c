#include "tenon/te/ops/linear.h"

#include <utility>

#include "absl/strings/str_replace.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "tenon/ir/data_type.h"
#include "tenon/te/ops/testing.h"
#include "tenon/te/tensor.h"

namespace tenon::te::ops {
namespace {

class LinearTest : public OperatorTest {
 protected:
  const Tensor A = Placeholder({n, 11}, "A");
  const Tensor B = Placeholder({11, 19}, "B");
  const Tensor V = Placeholder({11}, "V");
};

TEST_F(LinearTest, MatricesAndVectors) {
  Expect({A, B}, Matmul(A, B), "float32[n, 19]",
         "for i, j, k in T.grid(n, 19, 11):\n        if k == 0: Y[i, j] = 0\n        Y[i, j] += "
         "A[i, k] * B[k, j]");
  Expect({A, V}, Matmul(A, V), "float32[n]",
         "for i, k in T.grid(n, 11):\n        if k == 0: Y[i] = 0\n        Y[i] += A[i, k] * V[k]");
  Expect(
      {V, B}, Matmul(V, B), "float32[19]",
      "for j, k in T.grid(19, 11):\n        if k == 0: Y[j] = 0\n        Y[j] += V[k] * B[k, j]");
}

TEST_F(LinearTest, BatchesBroadcast) {
  const Tensor P = Placeholder({n, 1, 5, 7}, "P");
  const Tensor Q = Placeholder({3, 7, 9}, "Q");
  Expect({P, Q}, Matmul(P, Q), "float32[n, 3, 5, 9]", R"(
for a, b, i, j in T.grid(n, 3, 5, 9):
    Y[a, b, i, j] = 0
    for k in range(7): Y[a, b, i, j] += P[a, 0, i, k] * Q[b, k, j])");
}

TEST_F(LinearTest, DenseOfNarrowTypes) {
  for (const auto& [narrow, result] : {std::pair(kInt8, kInt32), std::pair(kFloat16, kFloat16)}) {
    const Tensor X = Placeholder({2, n, 37}, narrow, "X");
    const Tensor W = Placeholder({19, 37}, narrow, "W");
    Expect({X, W}, Dense(X, W, result), result.name() + "[2, n, 19]",
           absl::StrReplaceAll(R"(
S = T.alloc_buffer(1, WIDE)
for b, i, j in T.grid(2, n, 19):
    S[0] = 0
    for k in range(37): S[0] += T.Cast(WIDE, X[b, i, k]) * T.Cast(WIDE, W[j, k])
    Y[b, i, j] = T.Cast(Y.dtype, S[0]))",
                               {{"WIDE", narrow == kInt8 ? "'int32'" : "'float32'"}}));
  }
}

TEST_F(LinearTest, Einsum) {
  const Tensor S = Placeholder({n, 7, 7}, "S");
  Expect(S, Einsum("...ii", S), "float32[n]",
         "for b in range(n):\n    Y[b] = 0\n    for i in range(7): Y[b] += S[b, i, i]");
  Expect(S, Einsum("bii -> ib", S), "float32[7, n]",
         "for b, i in T.grid(n, 7): Y[i, b] = S[b, i, i]");
  Expect({A, B, V}, Einsum("zk,kj,k", {A, B, V}), "float32[19, n]", R"(
for z, j in T.grid(n, 19):
    Y[j, z] = 0
    for k in range(11): Y[j, z] += A[z, k] * B[k, j] * V[k])");
}

TEST_F(LinearTest, AMistakeNamesItsStageAndAxis) {
  EXPECT_EQ(MistakeOf(Matmul(B, B)),
            "'matmul', axis 'k': its extent is 19, but 'B' is float32[11, 19]");
  EXPECT_EQ(MistakeOf(Dense(A, V)), "'dense': 'V' is float32[11], but must have 2 dimension(s)");
  EXPECT_EQ(MistakeOf(Einsum("ij,j", A)),
            "'einsum': its equation has 2 operand(s), but it is given 1");
  EXPECT_THAT(MistakeOf(Einsum("ij->ii", A)),
              testing::StartsWith("'einsum', axis 'i': it must be"));
  for (const char* text : {"i.j", "ij->i->j", "......", "i1"})
    EXPECT_THAT(MistakeOf(Einsum(text, A)), testing::HasSubstr("cannot read")) << text;
}

}  // namespace
}  // namespace tenon::te::ops
