#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <utility>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "tenon/graph/onnx/operator.h"
#include "tenon/graph/onnx/operators/operators.h"
#include "tenon/graph/types.h"
#include "tenon/ir/build.h"
#include "tenon/ir/data_type.h"
#include "tenon/ir/expr.h"
#include "tenon/support/diagnostic.h"
#include "tenon/support/try.h"
#include "tenon/te/compute.h"
#include "tenon/te/ops/cached_attention.h"
#include "tenon/te/ops/dimensions.h"
#include "tenon/te/ops/elementwise.h"
#include "tenon/te/ops/indexing.h"
#include "tenon/te/ops/neural.h"
#include "tenon/te/ops/shape.h"
#include "tenon/te/overwrite.h"
#include "tenon/te/tensor.h"
#include "tenon/te/value.h"

namespace tenon::graph {
namespace {

// Rotary embeddings, and attention over a cache.

namespace ops = te::ops;
using te::Indices;
using te::Shape;
using te::Tensor;
using te::Value;

ops::Pairs PairsOf(bool are_interleaved) {
  return are_interleaved ? ops::Pairs::kNeighbours : ops::Pairs::kAcrossHalves;
}

// Turns the first `turned` elements of each head, or all of them for 0. `angles` gives the cosines
// for 0 and the sines for 1, as [batch, steps, pairs].
Outputs RotateHeads(const Operator& op, const Value& heads, int64_t turned,
                    absl::FunctionRef<Tensor(size_t which)> angles) {
  const Shape shape = op[0].shape();
  const bool has_heads = op[0].rank() == 4;
  if (!has_heads &&
      (op[0].rank() != 3 || AsInt(heads.expr()) < 1 || AsInt(heads.expr()) > kMaxSize))
    return Refusal("it needs four dimensions, or three and a positive num_heads");
  const Tensor x =
      has_heads
          ? op[0]
          : TENON_TRY(op.Reshaped(op[0], {shape[0], shape[1], heads, shape[2] / heads}, "heads"));
  const Value& steps = shape[has_heads ? 2 : 1];
  const Value pairs =
      op.sizes.Simplified((turned > 0 ? Value(std::min(turned, kMaxSize)) : x.shape()[3]) / 2);
  const auto for_heads = [&](const Tensor& rows) -> absl::StatusOr<Tensor> {
    const Value batch = IsInt(rows.shape()[0].expr(), 1) ? Value(1) : shape[0];
    return op.Reshaped(TENON_TRY(op.Fitted(rows, {batch, steps, pairs})),
                       has_heads ? Shape{batch, 1, steps, pairs} : Shape{batch, steps, 1, pairs},
                       "for_heads");
  };
  const Tensor result =
      ops::Rotate(x, TENON_TRY(for_heads(angles(0))), TENON_TRY(for_heads(angles(1))),
                  PairsOf(op.Int("interleaved") != 0), op.name);
  return TENON_TRY(op.Reshaped(result, shape, "joined"));
}

Tensor RowsAt(const Operator& op, const Tensor& table, const Tensor& positions) {
  return op.notes.Once("angles", {table, positions}, {},
                       [&] { return ops::Take(table, positions, 0, op.Name("angles")); });
}

// The standard spells this out only for inputs of fixed shapes.
Outputs RotaryEmbedding(const Operator& op) {
  return RotateHeads(op, op.Int("num_heads"), op.Int("rotary_embedding_dim"), [&](size_t which) {
    return op.Has(3) ? RowsAt(op, op[1 + which], op[3]) : op[1 + which];
  });
}

// ONNX Runtime's own may have just the first position, and may leave the heads to its tables'
// width.
Outputs MicrosoftRotaryEmbedding(const Operator& op) {
  const Value steps = op[0].shape()[op[0].rank() == 4 ? 2 : 1];
  const Tensor positions =
      op[1].rank() == 2 ? op[1] : op.notes.Once("from_first", op[1], {steps}, [&] {
        return te::Compute(
            {1, steps}, [&](const Value& /*b*/, const Value& step) { return op.Only(1) + step; },
            op.Name("positions"));
      });
  const Value heads = op.Int("num_heads") != 0 ? Value(op.Int("num_heads"))
                                               : op[0].shape().back() / (2 * op[2].shape()[1]);
  TENON_TRY(heads.status());
  return RotateHeads(op, heads, op.Int("rotary_embedding_dim"),
                     [&](size_t which) { return RowsAt(op, op[2 + which], positions); });
}

class GroupQueryAttention {
 public:
  explicit GroupQueryAttention(const Operator& op) : op_(op) {}

  Outputs Run() {
    TENON_TRY(FindHeads());
    TENON_TRY(FindLengths());
    const Tensor queries = TENON_TRY(Positioned(TENON_TRY(Heads(kQuery)), kQueryNorm, "queries"));
    const Tensor keys = TENON_TRY(Positioned(TENON_TRY(Heads(kKey)), kKeyNorm, "keys"));
    const ops::KeysAndValues cache{
        TENON_TRY(Cached(keys, kPastKey, "present_keys")),
        TENON_TRY(Cached(TENON_TRY(Heads(kValue)), kPastValue, "present_values")), earlier_,
        longest_};
    const Tensor result =
        ops::GroupedQueryAttention(queries, cache, TENON_TRY(Options()), op_.name);
    return te::Tensors{TENON_TRY(op_.Reshaped(result, {batch_, steps_, depth_ * heads_}, "joined")),
                       cache.keys, cache.values};
  }

 private:
  enum Input : uint8_t {
    kQuery,
    kKey,
    kValue,
    kPastKey,
    kPastValue,
    kLastPositions,
    kLongest,
    kCosines,
    kSines,
    kPositions,
    kBias,
    kSinks,
    kQueryNorm = 14,
    kKeyNorm,
  };

  absl::Status FindHeads() {
    const int64_t width =
        op_[kQuery].rank() == 3 ? AsInt(op_[kQuery].shape()[2].expr()).value_or(0) : 0;
    const bool has_heads = groups_ >= 1 && groups_ <= heads_ && heads_ <= width;
    const int64_t parts = !has_heads ? 0 : op_.Has(kKey) ? heads_ : heads_ + 2 * groups_;
    if (parts == 0 || width % parts != 0 || op_.Has(kKey) != op_.Has(kValue) ||
        op_.Has(kPastKey) != op_.Has(kPastValue))
      return Refusal(ops::Described(op_[kQuery]),
                     ", which does not fit its heads and its other inputs");
    depth_ = width / parts;
    return absl::OkStatus();
  }

  // The sizes bound each sequence's length, so the loops depend on no data.
  absl::Status FindLengths() {
    const Value past = op_.Has(kPastKey) ? op_[kPastKey].shape()[2] : Value(0);
    TENON_TRY(past.status());
    const bool is_in_place = op_.Has(kPastKey) && op_.notes.IsState(op_[kPastKey]);
    // A total length that is data cannot size a tensor. A bias's shape gives it, and failing that
    // the capacity bounds it.
    const bool is_data = !op_.KnownElementOf(op_[kLongest]);
    longest_ = !is_in_place || !is_data ? TENON_TRY(TotalLength())
               : op_.Has(kBias)         ? op_[kBias].shape()[3]
                                        : past;
    TENON_TRY(longest_.status());
    // A window's cache never grows. ONNX Runtime drops its oldest rows once it is full, which is an
    // error here.
    const bool is_fixed = is_in_place || op_.Int("sliding_window_cache") != 0;
    rows_ = is_fixed ? past : op_.sizes.Simplified(te::Max(past, longest_));
    TENON_TRY(op_.sizes.RequireAtMost(steps_, longest_, Describe(op_.node),
                                      "it has {} new token(s), but a total length of {}"));
    TENON_TRY(op_.sizes.RequireAtMost(longest_, rows_, Describe(op_.node),
                                      "a length of {} is past the cache's capacity of {}"));
    const Value most = is_in_place ? longest_ : te::Min(longest_, past + steps_);
    const Tensor last = op_[kLastPositions];
    earlier_ = op_.notes.Once("earlier", last, {batch_, steps_, most}, [&] {
      const absl::StatusOr<Tensor> flat = op_.Reshaped(last, {batch_}, "last_positions");
      if (!flat.ok()) return Tensor::Mistake(flat.status());
      const Tensor lengths = ops::CheckedLengths(ops::Add(*flat, 1, op_.Name("given_lengths")),
                                                 most, op_.Name("lengths"));
      // A first prompt may be padded, and so have more steps than its length.
      return ops::Apply(
          lengths,
          [&](const Value& length) { return te::Cast(kInt32, te::Max(length - steps_, 0)); },
          op_.Name("earlier"));
    });
    return earlier_.status();
  }

  // Models cast it to int32, which would hide from the proofs that it is a size.
  absl::StatusOr<Value> TotalLength() const {
    const Expr given = TENON_TRY(op_.Formula(kLongest)).expr();
    Value length = op_.sizes.Simplified(Value(given.As<Cast>() ? given.As<Cast>()->value : given));
    TENON_TRY(op_.sizes.RequireAtMost(length, INT32_MAX, Describe(op_.node),
                                      "a length of {} is past {}"));
    return length;
  }

  // [batch, steps, heads, depth], from an input of its own or from a part of the first.
  absl::StatusOr<Tensor> Heads(Input which) const {
    const int64_t count = which == kQuery ? heads_ : groups_;
    const int64_t first = op_.Has(which) ? 0 : heads_ + (which == kValue ? groups_ : 0);
    const Tensor x = which != kQuery && op_.Has(which)
                         ? TENON_TRY(op_.Fitted(op_[which], {batch_, steps_, count * depth_}))
                         : op_[kQuery];
    return te::Compute(
        {batch_, steps_, count, depth_},
        [&](const Value& b, const Value& step, const Value& head, const Value& d) {
          return x(b, step, (first + head) * depth_ + d);
        },
        op_.Name("heads"));
  }

  // In a first prompt, ONNX Runtime reads only the first given position and counts on from it.
  Tensor Positions() const {
    const Tensor given = op_[op_.Has(kPositions) ? kPositions : kLastPositions];
    return op_.notes.Once("positions", {earlier_, given, op_[kLongest]}, {steps_}, [&] {
      const auto position = [&](const Value& b, const Value& step) {
        return op_.Has(kPositions) ? te::IfThenElse(steps_ == op_.Only(kLongest),
                                                    given(0, 0) + step, given(b, step))
                                   : earlier_(b) + step;
      };
      return te::Compute({batch_, steps_}, position, op_.Name("positions"));
    });
  }

  absl::StatusOr<Tensor> Positioned(Tensor x, Input norm, std::string_view role) const {
    if (op_.Has(norm)) {
      const double epsilon = op_.Float(norm == kQueryNorm ? "q_norm_epsilon" : "k_norm_epsilon",
                                       op_.Float("qk_norm_epsilon", 1e-6F));
      x = ops::RmsNorm(x, op_[norm], epsilon, op_.Name("norm"));
    }
    if (op_.Int("do_rotary") == 0) return x;
    if (!op_.Has(kCosines) || !op_.Has(kSines))
      return Refusal("do_rotary needs the tables of cosines and sines");
    const auto angles = [&](Input table) {
      const Tensor rows = RowsAt(op_, op_[table], Positions());
      return te::Compute(
          {batch_, steps_, 1, op_[table].shape()[1]},
          [&](const Value& b, const Value& step, const Value& /*head*/, const Value& pair) {
            return rows(b, step, pair);
          },
          op_.Name("for_heads"));
    };
    return ops::Rotate(x, angles(kCosines), angles(kSines),
                       PairsOf(op_.Int("rotary_interleaved") != 0), op_.Name(role));
  }

  // What the new rows are written into. A copy has zeros past each sequence's end.
  absl::StatusOr<Tensor> Past(Input which) const {
    const Shape shape = {batch_, groups_, rows_, depth_};
    const DataType type = op_[kQuery].dtype();
    if (!op_.Has(which))
      return te::Compute(
          shape, [&](const Indices& /*i*/) { return te::Cast(type, 0); }, op_.Name("past"));
    if (op_.notes.IsState(op_[kPastKey])) return op_.Fitted(op_[which], shape);
    const Value held = op_[kPastKey].shape()[2];
    const Tensor past = TENON_TRY(op_.Fitted(op_[which], ops::With(shape, 2, held)));
    return te::Compute(
        shape,
        [&](const Indices& i) {
          return te::IfThenElse(i[2] < held && i[2] < earlier_(i[0]), past(i), 0);
        },
        op_.Name("past"));
  }

  absl::StatusOr<Tensor> Cached(const Tensor& heads, Input which, std::string_view role) const {
    // The lengths have been checked once for all layers. The clamp lets each layer's proof see
    // that.
    const auto start = [&](const Indices& leading) {
      return te::Max(te::Min(earlier_(leading[0]), rows_ - steps_), 0);
    };
    return te::Overwrite(TENON_TRY(Past(which)),
                         ops::Transpose(heads, {0, 2, 1, 3}, op_.Name("rows")), 2, start,
                         op_.Name(role));
  }

  absl::StatusOr<ops::CachedAttentionOptions> Options() const {
    ops::CachedAttentionOptions options;
    if (op_.Float("scale") != 0) options.scale = op_.Float("scale");
    if (op_.Float("softcap") > 0) options.cap = op_.Float("softcap");
    if (op_.Int("local_window_size", -1) >= 0)
      options.window = std::min(op_.Int("local_window_size"), kMaxSize);
    if (op_.Has(kBias)) {
      const Tensor bias = op_[kBias];
      const auto extent = [&](int d, const Value& full) {
        return IsInt(bias.shape()[d].expr(), 1) ? Value(1) : full;
      };
      options.bias =
          TENON_TRY(op_.Fitted(bias, {extent(0, batch_), extent(1, heads_), steps_, longest_}));
    }
    if (op_.Has(kSinks)) {
      options.sinks = op_[kSinks];
    } else if (op_.Int("smooth_softmax") == 1) {
      options.sinks =
          te::Compute({heads_}, [](const Value& /*head*/) { return 0.0F; }, op_.Name("sinks"));
    }
    return options;
  }

  const Operator& op_;
  const int64_t heads_ = op_.Int("num_heads");
  const int64_t groups_ = op_.Int("kv_num_heads");
  const Value batch_ = op_[kQuery].shape()[0];
  const Value steps_ = op_[kQuery].shape()[1];
  int64_t depth_ = 0;
  Value longest_;   // No sequence is longer, with the new steps.
  Value rows_;      // The third extent of the output caches.
  Tensor earlier_;  // For each sequence, the rows before the new ones.
};

constexpr Definition kOperators[] = {
    {"RotaryEmbedding", RotaryEmbedding},
    {"com.microsoft.RotaryEmbedding", MicrosoftRotaryEmbedding,
     OperatorSignature{"FIFF",
                       "interleaved is_packed_batching=0 num_heads rotary_embedding_dim scale=1"}},
    {"com.microsoft.GroupQueryAttention",
     [](const Operator& op) { return GroupQueryAttention(op).Run(); },
     OperatorSignature{
         "Fff"   // The queries, keys and values.
         "ffII"  // The caches, and their lengths.
         "ffi"   // The rotary tables, and the positions.
         "ff"    // The bias, and the sinks.
         "--"    // The scales of quantized caches.
         "ff",   // The norms' weights.
         "causal=1 do_rotary k_norm_epsilon. k_quant_type=NONE kv_num_heads local_window_size "
         "num_heads q_norm_epsilon. qk_norm_epsilon. qk_output=0 rotary_interleaved scale. "
         "sliding_window_cache smooth_softmax softcap. v_quant_type=NONE"}},
};

}  // namespace

std::span<const Definition> AttentionOperators() { return kOperators; }

}  // namespace tenon::graph
