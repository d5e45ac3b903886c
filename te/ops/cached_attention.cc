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

// The stages are indexed by a sequence, a group, a head in the group, a run of queries, a key, and
// a query in the run. A run sees no key past its last query's, which halves the work for a prompt.
// With the queries last, a prompt's softmax needs no sums across a vector.
class Stages {
 public:
  Stages(const Tensor& queries, const KeysAndValues& cache, const CachedAttentionOptions& options,
         int64_t heads, const std::string& name)
      : queries_(queries), cache_(cache), options_(options), heads_(heads), name_(name) {}

  Tensor Result() const {
    const Tensor weights = Softmax(Scores());
    const Shape shape = queries_.shape();
    // A weight of 0 would not hide a NaN that lies past the end of a shorter sequence.
    const auto mean = [&](const Value& b, const Value& group, const Value& head, const Value& run,
                          const Value& query, const Value& d) {
      const Axis key = KeysFor(run);
      const Value value = te::Cast(wide_, cache_.values(b, group, key, d));
      return te::Sum(weights(b, group, head, run, key, query) *
                         te::Select(key < Earlier(b) + count_, value, 0),
                     key);
    };
    const Tensor means =
        Compute(With(RunsOf(te::Min(count_, kRun)), kQuery, shape[3]), mean, name_ + "_means");
    const auto in_order = [&](const Value& b, const Value& query, const Value& group,
                              const Value& head, const Value& d) {
      return te::Cast(queries_.dtype(), means(b, group, head, query / kRun, query % kRun, d));
    };
    return Reshape(Compute({shape[0], count_, cache_.keys.shape()[1], heads_, shape[3]}, in_order,
                           name_ + "_heads"),
                   shape, name_);
  }

 private:
  // Longer runs use each key more often once it is in the cache, and skip fewer.
  static constexpr int64_t kRun = 64;
  static constexpr int kKey = 4;
  static constexpr int kQuery = 5;
  static constexpr double kHidden = -std::numeric_limits<double>::infinity();  // As a score.

  Shape RunsOf(const Value& keys) const {
    return {queries_.shape()[0],  cache_.keys.shape()[1], heads_, runs_, keys,
            te::Min(count_, kRun)};
  }

  Value HeadOf(const Indices& i) const { return i[1] * heads_ + i[2]; }
  // The last run is filled up with its last query.
  Value QueryOf(const Indices& i) const { return te::Min(i[3] * kRun + i[kQuery], count_ - 1); }
  Value Sink(const Indices& i) const { return te::Cast(wide_, (*options_.sinks)(HeadOf(i))); }

  Value Earlier(const Value& sequence) const {
    const auto* each = std::get_if<Tensor>(&cache_.earlier);
    return AsIndex(each != nullptr ? (*each)(sequence) : std::get<Value>(cache_.earlier),
                   "a count of rows");
  }

  Axis KeysFor(const Value& run) const {
    return ReduceAxis(
        cache_.longest - (IsSame(runs_, 1) ? 0 : te::Max(count_ - (run + 1) * kRun, 0)), "key");
  }

  Tensor Scores() const {
    const Value depth = queries_.shape()[3];
    const Tensor queries = Compute(
        RunsOf(depth),
        [&](const Indices& i) { return Wide(queries_(i[0], QueryOf(i), HeadOf(i), i[kKey])); },
        name_ + "_runs");
    const Axis d = ReduceAxis(depth, "d");
    const auto product = [&](const Indices& i) {
      return te::Sum(
          queries(With(i, kKey, d)) * te::Cast(wide_, cache_.keys(i[0], i[1], i[kKey], d)), d);
    };
    const Tensor products = Compute(RunsOf(cache_.longest), product, name_ + "_products");
    const auto score = [&](const Indices& i) {
      const Value& key = i[kKey];
      Value value = products(i) *
                    (options_.scale ? Value(*options_.scale) : te::Rsqrt(te::Cast(wide_, depth)));
      if (options_.cap) value = *options_.cap * te::Tanh(value / *options_.cap);
      if (const std::optional<Tensor>& bias = options_.bias)
        value = value + te::Cast(wide_, (*bias)(BroadcastIndices(
                                            bias->shape(), {i[0], HeadOf(i), QueryOf(i), key})));
      const Value own = Earlier(i[0]) + i[3] * kRun + i[kQuery];
      const Value is_seen =
          options_.window ? key <= own && key > own - *options_.window : key <= own;
      return te::Select(is_seen, value, kHidden);
    };
    return Compute(products.shape(), score, name_ + "_scores");
  }

  Tensor Softmax(const Tensor& scores) const {
    const auto greatest = [&](const Indices& i) {
      const Axis key = KeysFor(i[3]);
      return te::ReduceMax(scores(With(i, kKey, key)), key);
    };
    const Tensor top = Compute(RunsOf(1), greatest, name_ + "_max");
    const auto largest = [&](const Indices& i) {
      const Value score = top(With(i, kKey, 0));
      // A bias may hide every key from a query, whose weights are then all 0.
      const Value finite = options_.bias ? te::Select(score == kHidden, 0, score) : score;
      return options_.sinks ? te::Max(score, Sink(i)) : finite;
    };
    const Tensor powers = Compute(
        scores.shape(), [&](const Indices& i) { return te::Exp(scores(i) - largest(i)); },
        name_ + "_exp");
    const auto total = [&](const Indices& i) {
      const Axis key = KeysFor(i[3]);
      return te::Sum(powers(With(i, kKey, key)), key);
    };
    const Tensor totals = Compute(RunsOf(1), total, name_ + "_sum");
    const auto factor = [&](const Indices& i) {
      const Value sum = options_.sinks ? totals(i) + te::Exp(Sink(i) - largest(i)) : totals(i);
      return options_.bias ? te::Select(sum == 0, 0, 1 / sum) : 1 / sum;
    };
    const Tensor factors = Compute(RunsOf(1), factor, name_ + "_factor");
    return Compute(
        scores.shape(), [&](const Indices& i) { return powers(i) * factors(With(i, kKey, 0)); },
        name_ + "_weights");
  }

  const Tensor& queries_;
  const Value count_ = queries_.shape()[1];
  const Value runs_ = (count_ + (kRun - 1)) / kRun;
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
