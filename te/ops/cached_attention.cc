#include "tenon/te/ops/cached_attention.h"

#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <variant>

#include "absl/algorithm/container.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "tenon/ir/build.h"
#include "tenon/ir/data_type.h"
#include "tenon/ir/semantics/sums.h"
#include "tenon/support/diagnostic.h"
#include "tenon/support/try.h"
#include "tenon/te/axis.h"
#include "tenon/te/compute.h"
#include "tenon/te/ops/dimensions.h"
#include "tenon/te/ops/elementwise.h"
#include "tenon/te/ops/reduce.h"
#include "tenon/te/ops/shape.h"
#include "tenon/te/reduction.h"
#include "tenon/te/tensor.h"
#include "tenon/te/value.h"

namespace tenon::te::ops {
namespace {

// Returns how many heads each group has.
absl::StatusOr<int64_t> CheckShapes(const Tensor& queries, const KeysAndValues& cache,
                                    const CachedAttentionOptions& options) {
  TENON_TRY(CheckFloats(queries));
  if (queries.rank() != 4)
    return Refusal(Described(queries), ", but must be [batch, queries, heads, depth]");
  const Shape shape = queries.shape();
  const int64_t heads = AsInt(shape[2].expr()).value_or(0);
  const int64_t groups =
      cache.keys.rank() == 4 ? AsInt(cache.keys.shape()[1].expr()).value_or(0) : 0;
  if (heads < 1 || groups < 1 || heads % groups != 0)
    return Refusal(Described(cache.keys), ", whose groups do not divide the heads where ",
                   Described(queries));
  const auto check = [&](const Tensor& x, const Shape& wanted) {
    return absl::c_equal(x.shape(), wanted, IsSame)
               ? absl::OkStatus()
               : Refusal(Described(x), ", which does not fit where ", Described(queries));
  };
  for (const Tensor& each : {cache.keys, cache.values})
    TENON_TRY(check(each, {shape[0], groups, each.rank() == 4 ? each.shape()[2] : 0, shape[3]}));
  if (const auto* earlier = std::get_if<Tensor>(&cache.earlier))
    TENON_TRY(check(*earlier, {shape[0]}));
  if (options.sinks) TENON_TRY(check(*options.sinks, {heads}));
  if (options.bias) {
    const Shape scores = {shape[0], heads, shape[1], cache.longest};
    if (!absl::c_equal(TENON_TRY(BroadcastShape({scores, options.bias->shape()})), scores, IsSame))
      return Refusal(Described(*options.bias), ", which is larger than the scores");
  }
  if (options.window && *options.window < 1)
    return Refusal("its window must have at least one key");
  return heads / groups;
}

// The stages are indexed by a sequence, a group, a head in the group and a query.
class Stages {
 public:
  Stages(const Tensor& queries, const KeysAndValues& cache, const CachedAttentionOptions& options,
         int64_t heads, const std::string& name)
      : queries_(queries), cache_(cache), options_(options), heads_(heads), name_(name) {}

  Tensor Result() const {
    const Tensor scores = Scores();
    const Tensor top = ops::ReduceMax(scores, -1, Reduced::kKept, name_ + "_max");
    const auto largest = [&](const Indices& i) {
      return options_.sinks ? te::Max(top(With(i, 4, 0)), Sink(i)) : top(With(i, 4, 0));
    };
    const Tensor weights = Compute(
        scores.shape(), [&](const Indices& i) { return te::Exp(scores(i) - largest(i)); },
        name_ + "_exp");
    const Tensor totals = ops::Sum(weights, -1, Reduced::kKept, name_ + "_sum");
    const auto factor = [&](const Indices& i) {
      return 1 / (options_.sinks ? totals(i) + te::Exp(Sink(i) - largest(i)) : totals(i));
    };
    const Tensor factors = Compute(totals.shape(), factor, name_ + "_factor");
    const Tensor sums = WeightedSums(weights);
    const auto normalized = [&](auto b, auto query, auto group, auto head, auto d) {
      return te::Cast(queries_.dtype(),
                      sums(b, group, head, query, d) * factors(b, group, head, query, 0));
    };
    const Shape shape = queries_.shape();
    return Reshape(Compute({shape[0], shape[1], cache_.keys.shape()[1], heads_, shape[3]},
                           normalized, name_ + "_heads"),
                   shape, name_);
  }

 private:
  Shape RowsOf(const Value& length) const {
    return {queries_.shape()[0], cache_.keys.shape()[1], heads_, queries_.shape()[1], length};
  }

  Value HeadOf(const Indices& i) const { return i[1] * heads_ + i[2]; }
  Value Sink(const Indices& i) const { return te::Cast(wide_, (*options_.sinks)(HeadOf(i))); }

  Value Earlier(const Value& sequence) const {
    const auto* each = std::get_if<Tensor>(&cache_.earlier);
    return AsIndex(each != nullptr ? (*each)(sequence) : std::get<Value>(cache_.earlier),
                   "a count of rows");
  }

  Tensor Scores() const {
    const Axis d = ReduceAxis(queries_.shape()[3], "d");
    const auto product = [&](const Indices& i) {
      return te::Sum(Wide(queries_(i[0], i[3], HeadOf(i), d)) *
                         te::Cast(wide_, cache_.keys(i[0], i[1], i[4], d)),
                     d);
    };
    const Tensor products = Compute(RowsOf(cache_.longest), product, name_ + "_products");
    const auto score = [&](const Indices& i) {
      Value value =
          products(i) * (options_.scale ? Value(*options_.scale)
                                        : te::Rsqrt(te::Cast(wide_, queries_.shape()[3])));
      if (options_.cap) value = *options_.cap * te::Tanh(value / *options_.cap);
      if (const std::optional<Tensor>& bias = options_.bias)
        value = value + te::Cast(wide_, (*bias)(BroadcastIndices(bias->shape(),
                                                                 {i[0], HeadOf(i), i[3], i[4]})));
      const Value own = Earlier(i[0]) + i[3];
      const Value is_seen =
          options_.window ? i[4] <= own && i[4] > own - *options_.window : i[4] <= own;
      return te::Select(is_seen, value, -std::numeric_limits<double>::infinity());
    };
    return Compute(products.shape(), score, name_ + "_scores");
  }

  // A weight of 0 would not hide a NaN that lies past the end of a shorter sequence.
  Tensor WeightedSums(const Tensor& weights) const {
    const Axis key = ReduceAxis(cache_.longest, "key");
    const auto sum = [&](const Indices& i) {
      const Value value = te::Cast(wide_, cache_.values(i[0], i[1], key, i[4]));
      return te::Sum(weights(With(i, 4, key)) *
                         te::Select(key < Earlier(i[0]) + queries_.shape()[1], value, 0),
                     key);
    };
    return Compute(RowsOf(queries_.shape()[3]), sum, name_ + "_sums");
  }

  const Tensor& queries_;
  const KeysAndValues& cache_;
  const CachedAttentionOptions& options_;
  int64_t heads_;  // In a group.
  const std::string& name_;
  DataType wide_ = AccumulatorType(queries_.dtype());
};

}  // namespace

Tensor GroupedQueryAttention(const Tensor& queries, const KeysAndValues& cache,
                             const CachedAttentionOptions& options, const std::string& name) {
  return Define(name,
                {queries, cache.keys, cache.values, options.bias.value_or(queries),
                 options.sinks.value_or(queries)},
                [&]() -> absl::StatusOr<Tensor> {
                  TENON_TRY(cache.longest.status());
                  return Stages(queries, cache, options,
                                TENON_TRY(CheckShapes(queries, cache, options)), name)
                      .Result();
                });
}

}  // namespace tenon::te::ops
