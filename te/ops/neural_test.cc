#include "tenon/te/ops/neural.h"

#include <string>
#include <string_view>
#include <utility>

#include "absl/strings/str_replace.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "tenon/ir/data_type.h"
#include "tenon/te/compute.h"
#include "tenon/te/ops/testing.h"
#include "tenon/te/tensor.h"
#include "tenon/te/testing.h"

namespace tenon::te::ops {
namespace {

using testing::HasSubstr;

class NeuralTest : public OperatorTest {
 protected:
  const Tensor X = Placeholder({n, 3, 7}, "X");
  const Tensor G = Placeholder({3, 7}, "G");
  const Tensor B = Placeholder({3, 7}, "B");
};

TEST_F(NeuralTest, SoftmaxOverAnyDimension) {
  Expect(X, Softmax(X), "float32[n, 3, 7]", R"(
for i, j, k in T.grid(n, 3, 7):
    Y[i, j, k] = 0
    for r in range(7): Y[i, j, k] += T.exp(X[i, j, r] - X[i, j, k])
    Y[i, j, k] = 1 / Y[i, j, k])");
  Expect(X, LogSoftmax(X, 0), "float32[n, 3, 7]", R"(
for i, j, k in T.grid(n, 3, 7):
    Y[i, j, k] = 0
    for r in range(n): Y[i, j, k] += T.exp(X[r, j, k])
    Y[i, j, k] = X[i, j, k] - T.log(Y[i, j, k]))");
  EXPECT_EQ(ValuesOf({Softmax(Constants({3}, {1000.0, 1000.0, -1000.0}))}), "0.5 0.5 0.0");
}

TEST_F(NeuralTest, Norms) {
  constexpr std::string_view kLoops = R"(
S = T.alloc_buffer(2)
for i in range(n):
    S[0] = 0
    S[1] = 0
    for j, k in T.grid(3, 7): S[0] += CENTRED * X[i, j, k] / 21
    for j, k in T.grid(3, 7): S[1] += (X[i, j, k] - S[0]) * (X[i, j, k] - S[0]) / 21
    for j, k in T.grid(3, 7):
        Y[i, j, k] = (X[i, j, k] - S[0]) / T.sqrt(S[1] + 0.01) * G[j, k] + CENTRED * B[j, k])";
  Expect({X, G, B}, LayerNorm(X, G, B, 0.01), "float32[n, 3, 7]",
         absl::StrReplaceAll(kLoops, {{"CENTRED", "1"}}));
  Expect({X, G, B}, RmsNorm(X, G, 0.01), "float32[n, 3, 7]",
         absl::StrReplaceAll(kLoops, {{"CENTRED", "0"}}));
}

TEST_F(NeuralTest, AttentionWithEachKindOfMask) {
  const Tensor Q = Placeholder({2, n, 9}, "Q");
  const Tensor K = Placeholder({2, n, 9}, "K");
  const Tensor V = Placeholder({2, n, 5}, "V");
  const Tensor M = Placeholder({2, 1, n}, "M");
  const Tensor even = Compute({n}, [](auto j) { return j % 2 == 0; });
  const std::pair<AttentionOptions, std::string> cases[] = {
      {{}, "T.exp(S[0] / 3)"},
      {{.mask = M, .scale = 0.5}, "T.exp(S[0] / 2 + M[h, 0, j])"},
      {{.mask = even, .is_causal = true}, "T.Select(j % 2 == 0 and j <= i, T.exp(S[0] / 3), 0.0)"}};
  for (const auto& [options, weight] : cases) {
    Expect({Q, K, V, M}, Attention(Q, K, V, options), "float32[2, n, 5]",
           absl::StrReplaceAll(R"(
S = T.alloc_buffer(2)
for h, i, c in T.grid(2, n, 5):
    Y[h, i, c] = 0
    S[1] = 0
    for j in range(n):
        S[0] = 0
        for d in range(9): S[0] += Q[h, i, d] * K[h, j, d]
        Y[h, i, c] += WEIGHT * V[h, j, c]
        S[1] += WEIGHT
    Y[h, i, c] /= S[1])",
                               {{"WEIGHT", weight}}));
  }
}

TEST_F(NeuralTest, AMistakeNamesItsStage) {
  EXPECT_THAT(MistakeOf(Softmax(Placeholder({2}, kInt8, "I"))),
              HasSubstr("'softmax': 'I' is int8[2], but must hold floats"));
  EXPECT_THAT(MistakeOf(RmsNorm(X, Placeholder({3}, "G"))),
              HasSubstr("which is not its last dimensions"));
  EXPECT_THAT(MistakeOf(Attention(X, X, X, {.mask = G})),
              HasSubstr("'attention': cannot broadcast"));
}

}  // namespace
}  // namespace tenon::te::ops
