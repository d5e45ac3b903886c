#include "tenon/te/ops/windows.h"

#include <string_view>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "tenon/analysis/reductions/reduction.h"
#include "tenon/ir/build.h"
#include "tenon/ir/operation.h"
#include "tenon/ir/semantics/entry_checks.h"
#include "tenon/ir/semantics/sums.h"
#include "tenon/ir/span.h"
#include "tenon/support/diagnostic.h"
#include "tenon/support/lists.h"
#include "tenon/support/try.h"
#include "tenon/te/axis.h"
#include "tenon/te/compute.h"
#include "tenon/te/operation.h"
#include "tenon/te/ops/dimensions.h"
#include "tenon/te/ops/elementwise.h"
#include "tenon/te/ops/shape.h"
#include "tenon/te/reduction.h"

namespace tenon::te::ops {
namespace {

// One number for each of `count` dimensions.
absl::StatusOr<std::vector<int64_t>> Spread(const List<int64_t>& numbers, int count, int64_t least,
                                            std::string_view role) {
  if (numbers.size() != 1 && numbers.size() != count)
    return Refusal("it has ", count, " spatial dimension(s), but is given ", numbers.size(), " ",
                   role);
  if (absl::c_any_of(numbers, [&](int64_t number) { return number < least || number > kMaxSize; }))
    return Refusal("its ", role, " must be from ",
                   least == -kMaxSize ? "-2^40" : absl::StrCat(least), " to 2^40");
  if (numbers.size() == count) return numbers;
  return std::vector(count, numbers[0]);
}

// Where each window lies.
class Sliding {
 public:
  static absl::StatusOr<int> SpatialRank(const Tensor& x) {
    if (x.rank() < 3)
      return Refusal(Described(x), ", but needs a batch, channels and a spatial dimension");
    return x.rank() - 2;
  }

  static absl::StatusOr<Sliding> Of(const Tensor& x, const Shape& size, const Window& window) {
    const int count = size.size();
    Sliding s;
    s.x_ = x;
    s.first_ = window.layout == Layout::kChannelsFirst ? 2 : 1;
    s.channel = window.layout == Layout::kChannelsFirst ? 1 : x.rank() - 1;
    s.strides_ = TENON_TRY(Spread(window.strides, count, 1, "strides"));
    s.dilations_ = TENON_TRY(Spread(window.dilations, count, 1, "dilations"));
    const std::vector<int64_t> before = TENON_TRY(Spread(window.padding, count, 0, "paddings"));
    const std::vector<int64_t> after =
        TENON_TRY(Spread(window.padding_after.empty() ? window.padding : window.padding_after,
                         count, 0, "paddings"));
    s.shape = x.shape();
    s.before_ = s.after_ = Shape(x.rank(), 0);
    for (int i = 0; i < count; ++i) {
      const int d = s.first_ + i;
      s.before_[d] = before[i];
      const int64_t overhang = window.rounds_up ? s.strides_[i] - 1 : 0;
      s.asked_after_.push_back(after[i]);
      s.after_[d] = after[i] + overhang;
      s.is_padded |= before[i] + after[i] + overhang > 0;
      const Value room =
          s.shape[d] + (before[i] + after[i] + overhang) - ((size[i] - 1) * s.dilations_[i] + 1);
      if (AsInt(room.expr()).value_or(0) < 0)
        return Refusal(Described(x), ", which is smaller than the window in dimension ", d);
      const Value last_start = window.rounds_up ? te::Min(room, s.shape[d] + before[i] - 1) : room;
      s.shape[d] = NotNegative(last_start / s.strides_[i] + 1, x);
      s.axes.push_back(ReduceAxis(size[i], absl::StrCat("r", i)));
    }
    return s;
  }

  Tensor Padded(const Value& fill, const std::string& name) const {
    return is_padded ? Pad(x_, before_, after_, fill, name + "_pad") : x_;
  }

  // The indices into Padded() of one element of a result's window, by default in terms of `axes`.
  Indices Source(Indices result, const Indices& taps = {}) const {
    for (size_t i = 0; i < axes.size(); ++i)
      result[first_ + i] =
          result[first_ + i] * strides_[i] + (taps.empty() ? axes[i] : taps[i]) * dilations_[i];
    return result;
  }

  Tensor Sums(DataType dtype, const std::string& owner, const std::string& name) const {
    const Tensor padded = Padded(0, owner);
    return Accumulate(
        shape, dtype, axes,
        [&](const Indices& i, DataType type) { return te::Cast(type, padded(Source(i))); }, name);
  }

  // The index into `x` along spatial dimension `i` of one element of a result's window.
  Value IndexOf(const Indices& result, int i, const Value& tap) const {
    return result[first_ + i] * strides_[i] + tap * dilations_[i] - before_[first_ + i];
  }

  // How many of a window's elements are in `x`, or `with_padding` in the padding that was asked for
  // too.
  Value CountInside(const Indices& result, bool with_padding) const {
    Value count = 1;
    for (size_t i = 0; i < axes.size(); ++i) {
      const int d = first_ + i;
      const Value size(axes[i].range().extent);
      const Value start = result[d] * strides_[i] - before_[d];
      const auto count_below = [&](const Value& bound) {
        return te::Min(size, te::Max(0, (bound - start - 1) / dilations_[i] + 1));
      };
      const Value end = x_.shape()[d];
      count = count * (!is_padded     ? size
                       : with_padding ? count_below(end + asked_after_[i])
                                      : count_below(end) - count_below(0));
    }
    return count;
  }

  Shape shape;  // Of the result, with the input's channels.
  Axes axes;
  int channel = 0;
  bool is_padded = false;

 private:
  Tensor x_;
  int first_ = 0;
  std::vector<int64_t> strides_;
  std::vector<int64_t> dilations_;
  std::vector<int64_t> asked_after_;
  Shape before_;
  Shape after_;
};

absl::StatusOr<Sliding> PoolOver(const Tensor& x, const List<int64_t>& size, const Window& window) {
  const std::vector<int64_t> extents =
      TENON_TRY(Spread(size, TENON_TRY(Sliding::SpatialRank(x)), 1, "window sizes"));
  return Sliding::Of(x, Shape(extents.begin(), extents.end()), window);
}

}  // namespace

Tensor Convolution(const Tensor& x, const Tensor& weights, const Window& window, int64_t groups,
                   std::optional<DataType> dtype, const std::string& name) {
  return Define(name, {x, weights}, [&]() -> absl::StatusOr<Tensor> {
    const int count = TENON_TRY(Sliding::SpatialRank(x));
    if (weights.rank() != x.rank())
      return Refusal(Described(weights), ", but must have ", x.rank(), " dimensions");
    const bool is_first = window.layout == Layout::kChannelsFirst;
    const Shape extents = weights.shape();
    const Value& outputs = extents[is_first ? 0 : count + 1];
    const Value& inputs = extents[is_first ? 1 : count];
    const auto size = extents.begin() + (is_first ? 2 : 0);
    const Sliding sliding = TENON_TRY(Sliding::Of(x, Shape(size, size + count), window));
    if (groups < 1 || !IsSame(inputs * groups, x.shape()[sliding.channel]) ||
        !IsSame(outputs % groups, 0))
      return Refusal(Described(x), " and ", Described(weights), ", whose channels do not make ",
                     groups, " group(s)");

    const Tensor padded = sliding.Padded(0, name);
    const Axis channel = ReduceAxis(inputs, "c");
    // In the order of the weights' dimensions.
    Axes axes = sliding.axes;
    axes.insert(is_first ? axes.begin() : axes.end(), channel);
    const auto term = [&](const Indices& i, DataType type) {
      const Value& output = i[sliding.channel];
      const Value input =
          groups == 1 ? Value(channel) : output / (outputs / groups) * inputs + channel;
      Indices tap(axes.begin(), axes.end());
      tap.insert(is_first ? tap.begin() : tap.end(), output);
      return te::Cast(type, padded(With(sliding.Source(i), sliding.channel, input))) *
             te::Cast(type, weights(tap));
    };
    return Accumulate(With(sliding.shape, sliding.channel, outputs), dtype.value_or(x.dtype()),
                      axes, term, name);
  });
}

Tensor TransposedConvolution(const Tensor& x, const Tensor& weights, const Window& window,
                             int64_t groups, const std::string& name) {
  return Define(name, {x, weights}, [&]() -> absl::StatusOr<Tensor> {
    const int count = TENON_TRY(Sliding::SpatialRank(x));
    const Shape extents = weights.shape();
    if (window.layout != Layout::kChannelsFirst) return Refusal("it takes channels first");
    if (weights.rank() != x.rank() || groups < 1 || !IsSame(extents[0], x.shape()[1]) ||
        !IsSame(extents[0] % groups, 0))
      return Refusal(Described(x), " and ", Described(weights), ", which do not make ", groups,
                     " group(s) of channels");
    // One product gives every window, so no time goes on the zeros between strides.
    const Shape places = x.shape();
    Shape shape = {places[0], extents[1] * groups};
    shape.insert(shape.end(), extents.begin() + 2, extents.end());
    shape.insert(shape.end(), places.begin() + 2, places.end());
    const Axis channel = ReduceAxis(extents[0] / groups, "c");
    const auto term = [&](const Indices& i, DataType type) {
      const Value input =
          groups == 1 ? Value(channel) : i[1] / extents[1] * (extents[0] / groups) + channel;
      return te::Cast(type, x(Joined<Value>({i[0], input}, {i.begin() + 2 + count, i.end()}))) *
             te::Cast(type, weights(Joined<Value>({input, groups == 1 ? i[1] : i[1] % extents[1]},
                                                  {i.begin() + 2, i.begin() + 2 + count})));
    };
    const Tensor sums =
        OverlapAdd(Accumulate(shape, AccumulatorType(x.dtype()), channel, term, name + "_windows"),
                   window, name);
    return sums.dtype() == x.dtype() ? sums : ops::Cast(x.dtype(), sums, name + "_rounded");
  });
}

Tensor OverlapAdd(const Tensor& windows, const Window& window, const std::string& name) {
  return Define(name, {windows}, [&]() -> absl::StatusOr<Tensor> {
    if (windows.rank() < 4 || windows.rank() % 2 != 0)
      return Refusal(Described(windows),
                     ", but needs a batch, channels, and two dimensions for each spatial one");
    const int count = windows.rank() / 2 - 1;
    const std::vector<int64_t> strides = TENON_TRY(Spread(window.strides, count, 1, "strides"));
    const std::vector<int64_t> dilations =
        TENON_TRY(Spread(window.dilations, count, 1, "dilations"));
    const std::vector<int64_t> before =
        TENON_TRY(Spread(window.padding, count, -kMaxSize, "paddings"));
    const std::vector<int64_t> after =
        TENON_TRY(Spread(window.padding_after.empty() ? window.padding : window.padding_after,
                         count, -kMaxSize, "paddings"));
    const Shape extents = windows.shape();
    Shape shape = {extents[0], extents[1]};
    Axes taps;
    for (int d = 0; d < count; ++d) {
      const Value& size = extents[2 + d];
      shape.push_back(NotNegative((extents[2 + count + d] - 1) * strides[d] +
                                      (size - 1) * dilations[d] + (1 - before[d] - after[d]),
                                  windows));
      // With no dilation, only every stride-th tap can reach an element.
      taps.push_back(ReduceAxis(dilations[d] == 1 ? (size + (strides[d] - 1)) / strides[d] : size,
                                absl::StrCat("r", d)));
    }
    const auto term = [&](const Indices& i, DataType type) {
      Indices own = Joined<Value>({i[0], i[1]}, Indices(2 * count));
      Value is_there = true;
      for (int d = 0; d < count; ++d) {
        const Value at = i[2 + d] + before[d];
        const bool is_dense = dilations[d] == 1;
        const Value& tap = own[2 + d] = is_dense ? at % strides[d] + taps[d] * strides[d] : taps[d];
        const Value& place = own[2 + count + d] =
            is_dense ? at / strides[d] - taps[d] : (at - tap * dilations[d]) / strides[d];
        is_there =
            is_there &&
            (is_dense ? tap < extents[2 + d] : (at - tap * dilations[d]) % strides[d] == 0) &&
            place >= 0 && place < extents[2 + count + d];
      }
      return te::IfThenElse(is_there, te::Cast(type, windows(own)), 0);
    };
    return Accumulate(shape, windows.dtype(), taps, term, name);
  });
}

Tensor SumPool(const Tensor& x, const List<int64_t>& size, const Window& window,
               const std::string& name) {
  return Define(name, {x}, [&]() -> absl::StatusOr<Tensor> {
    return TENON_TRY(PoolOver(x, size, window)).Sums(x.dtype(), name, name);
  });
}

Tensors ArgMaxPool(const Tensor& x, const List<int64_t>& size, const Window& window,
                   const std::string& name) {
  const absl::StatusOr<Sliding> sliding = x.status().ok() ? PoolOver(x, size, window) : x.status();
  if (!sliding.ok()) return MistakeIn(name, sliding.status());
  const Shape extents =
      Map(sliding->axes, [](const Axis& axis) { return Value(axis.range().extent); });
  const Tensor padded = sliding->Padded(Value(IdentityOf(BinaryOp::kMax, x.dtype())), name);
  const int first = sliding->channel == 1 ? 2 : 1;
  const Axis tap = ReduceAxis(CountOf(extents), "r");
  const Tensor best = Compute<2>(
      sliding->shape,
      [&](const Indices& i) {
        const Indices taps = IndicesOf(extents, tap);
        Value is_inside = true;
        for (size_t d = 0; d < taps.size(); ++d)
          is_inside = is_inside && sliding->IndexOf(i, d, taps[d]) >= 0;
        return te::ArgMax(padded(sliding->Source(i, taps)), tap, kInt64).Where(is_inside);
      },
      name + "_tap")[0];
  Tensors indices;
  for (size_t d = 0; d < extents.size(); ++d)
    indices.push_back(Compute(
        sliding->shape,
        [&](const Indices& i) { return sliding->IndexOf(i, d, IndicesOf(extents, best(i))[d]); },
        absl::StrCat(name, first + d)));
  return indices;
}

Tensor MaxPool(const Tensor& x, const List<int64_t>& size, const Window& window,
               const std::string& name) {
  return Define(name, {x}, [&]() -> absl::StatusOr<Tensor> {
    const Sliding sliding = TENON_TRY(PoolOver(x, size, window));
    const Tensor padded = sliding.Padded(Value(IdentityOf(BinaryOp::kMax, x.dtype())), name);
    return Compute(
        sliding.shape,
        [&](const Indices& i) { return te::ReduceMax(padded(sliding.Source(i)), sliding.axes); },
        name);
  });
}

Tensor AveragePool(const Tensor& x, const List<int64_t>& size, const Window& window,
                   const std::string& name) {
  return Define(name, {x}, [&]() -> absl::StatusOr<Tensor> {
    TENON_TRY(CheckFloats(x));
    const Sliding sliding = TENON_TRY(PoolOver(x, size, window));
    const Tensor sums = sliding.Sums(AccumulatorType(x.dtype()), name, name + "_sum");
    return Compute(
        sliding.shape,
        [&](const Indices& i) {
          return te::Cast(x.dtype(), sums(i) / sliding.CountInside(i, window.averages_padding));
        },
        name);
  });
}

}  // namespace tenon::te::ops
