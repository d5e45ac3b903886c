#ifndef TENON_GRAPH_KNOWN_VALUES_H_
#define TENON_GRAPH_KNOWN_VALUES_H_

#include <cstdint>
#include <optional>
#include <tuple>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "tenon/graph/sizes.h"
#include "tenon/ir/expr.h"
#include "tenon/te/te.h"

namespace tenon::graph {

// Works out the elements of small tensors while a model is imported, as constants or as formulas of
// its sizes. It evaluates the tensors' own formulas, so a shape can come through any operator.
class KnownValues {
 public:
  static constexpr int64_t kMaxElements = 4096;

  explicit KnownValues(Sizes& sizes) : sizes_(sizes) {}

  // Says what an input holds in the one call that the model is compiled for.
  void Assume(const te::Tensor& input, Table bytes) {
    inputs_[input.producer()] = std::move(bytes);
  }

  // In row-major order. Null if they depend on data; with `may_use_inputs`, on other data than
  // that.
  std::optional<std::vector<Expr>> ElementsOf(const te::Tensor& tensor, bool may_use_inputs);

  // Whether ElementsOf has wanted this input's value, be it assumed or not.
  bool WasAskedFor(const te::Tensor& input) const { return asked_.contains(input.producer()); }

 private:
  class Evaluator;

  Sizes& sizes_;
  absl::flat_hash_map<ProducerRef, Table> inputs_;
  absl::flat_hash_set<ProducerRef> asked_;
  // By a tensor, a position, and whether inputs were used. A null element is one that is not known.
  absl::flat_hash_map<std::tuple<ProducerRef, int64_t, bool>, Expr> found_;
};

}  // namespace tenon::graph

#endif  // TENON_GRAPH_KNOWN_VALUES_H_
