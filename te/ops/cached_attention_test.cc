#include "tenon/te/ops/cached_attention.h"

#include <limits>
#include <string>
#include <string_view>

#include "absl/strings/substitute.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "tenon/te/compute.h"
#include "tenon/te/ops/testing.h"
#include "tenon/te/tensor.h"
#include "tenon/te/value.h"

namespace tenon::te::ops {
namespace {

using testing::HasSubstr;

class CachedAttentionTest : public OperatorTest {
 protected:
  // Attention in which the query at `own` gives the key `k` the weight `weight`, for a product `s`.
  static std::string Loops(std::string_view earlier, std::string_view weight,
                           std::string_view sink = "0") {
    return absl::Substitute(R"(
A = T.alloc_buffer(2)
for b, q, h in T.grid(2, n, 6):
    own = $0 + q
    A[0] = $2
    for d in range(4): Y[b, q, h, d] = 0
    for k in range(own + 1):
        A[1] = 0
        for d in range(4): A[1] += Q[b, q, h, d] * K[b, h // 3, k, d]
        s = A[1]
        A[0] += $1
        for d in range(4): Y[b, q, h, d] += ($1) * V[b, h // 3, k, d]
    for d in range(4): Y[b, q, h, d] = Y[b, q, h, d] / A[0])",
                            earlier, weight, sink);
  }

  const Tensor Q = Placeholder({2, n, 6, 4}, "Q");
  const Tensor K = Placeholder({2, 2, 80, 4}, "K");
  const Tensor V = Placeholder({2, 2, 80, 4}, "V");
};

TEST_F(CachedAttentionTest, AQuerySeesTheKeysUpToItsOwn) {
  Expect({Q, K, V}, GroupedQueryAttention(Q, {K, V, 5, n + 5}), "float32[2, n, 6, 4]",
         Loops("5", "T.exp(s / 2)"), {0, 1, 13, 70});
}

TEST_F(CachedAttentionTest, WhatLiesPastASequencesEndHasNoEffect) {
  const Tensor earlier = Compute({2}, [](auto b) { return b * 4; });
  const auto spoiled = [&](const Tensor& cache) {
    return Compute(cache.shape(), [&](const Indices& i) {
      return te::Select(i[2] < i[0] * 4 + n, cache(i), std::numeric_limits<double>::quiet_NaN());
    });
  };
  Expect({Q, K, V}, GroupedQueryAttention(Q, {spoiled(K), spoiled(V), earlier, 80}),
         "float32[2, n, 6, 4]", Loops("b * 4", "T.exp(s / 2)"));
}

TEST_F(CachedAttentionTest, TakesAWindowACapABiasAndSinks) {
  const Tensor bias = Placeholder({1, 6, n, 20}, "B");
  const Tensor sinks = Placeholder({6}, "S");
  Expect({Q, K, V, bias, sinks},
         GroupedQueryAttention(Q, {K, V, 5, 20},
                               {.scale = 3, .window = 4, .cap = 2, .bias = bias, .sinks = sinks}),
         "float32[2, n, 6, 4]",
         Loops("5", "T.exp(2 * T.tanh(s * 1.5) + B[0, h, q, k]) * T.float32(k > own - 4)",
               "T.exp(S[h])"));
}

TEST_F(CachedAttentionTest, Mistakes) {
  const Tensor four = Placeholder({2, 4, 80, 4}, "X");
  EXPECT_THAT(MistakeOf(GroupedQueryAttention(Q, {four, four, 0, n})), HasSubstr("do not divide"));
  EXPECT_THAT(MistakeOf(GroupedQueryAttention(Q, {K, four, 0, n})), HasSubstr("does not fit"));
  EXPECT_THAT(MistakeOf(GroupedQueryAttention(Q, {K, V, 0, n}, {.window = 0})),
              HasSubstr("at least one key"));
}

}  // namespace
}  // namespace tenon::te::ops
