#ifndef TENON_TE_OPS_CACHED_ATTENTION_H_
#define TENON_TE_OPS_CACHED_ATTENTION_H_

#include <cstdint>
#include <optional>
#include <string>

#include "tenon/te/ops/elementwise.h"
#include "tenon/te/tensor.h"
#include "tenon/te/value.h"

namespace tenon::te::ops {

// The keys and values that a decoder keeps, each [batch, groups, capacity, depth]. They hold the
// present queries' own already: see Overwrite.
struct KeysAndValues {
  Tensor keys;
  Tensor values;
  // The rows that came before the queries: one number, or integers of shape [batch].
  Operand earlier;
  // No sequence has more rows than this, the queries' included. The work grows with it, and not
  // with the capacity.
  Value longest;
};

struct CachedAttentionOptions {
  std::optional<double> scale;    // By default, one over the square root of the depth.
  std::optional<int64_t> window;  // A query sees only this many keys, its own included.
  std::optional<double> cap;      // A score s becomes cap * tanh(s / cap).
  // Added to the scores. It is [batch, heads, queries, longest], where the first two may be 1.
  std::optional<Tensor> bias;
  // For each head, a further score that has no value and so takes weight from the others.
  std::optional<Tensor> sinks;
};

// Causal attention for queries of shape [batch, queries, heads, depth], which the result has too.
// Each group of neighbouring heads shares its keys and values. Whatever lies in a cache past a
// sequence's end has no effect.
Tensor GroupedQueryAttention(const Tensor& queries, const KeysAndValues& cache,
                             const CachedAttentionOptions& options = {},
                             const std::string& name = "attention");

}  // namespace tenon::te::ops

#endif  // TENON_TE_OPS_CACHED_ATTENTION_H_
