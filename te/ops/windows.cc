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
#include "tenon/support/try.h"
#include "tenon/te/axis.h"
#include "tenon/te/compute.h"
#include "tenon/te/ops/dimensions.h"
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
    return Refusal("its ", role, " must be from ", least, " to 2^40");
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
      s.after_[d] = after[i];
      s.is_padded |= before[i] + after[i] > 0;
      const Value room =
          s.shape[d] + (before[i] + after[i]) - ((size[i] - 1) * s.dilations_[i] + 1);
      if (AsInt(room.expr()).value_or(0) < 0)
        return Refusal(Described(x), ", which is smaller than the window in dimension ", d);
      s.shape[d] = NotNegative(room / s.strides_[i] + 1, x);
      s.axes.push_back(ReduceAxis(size[i], absl::StrCat("r", i)));
    }
    return s;
  }

  Tensor Padded(const Value& fill, const std::string& name) const {
    return is_padded ? Pad(x_, before_, after_, fill, name + "_pad") : x_;
  }

  // The indices into Padded() of a result's window, in terms of `axes`.
  Indices Source(Indices result) const {
    for (size_t i = 0; i < axes.size(); ++i)
      result[first_ + i] = result[first_ + i] * strides_[i] + axes[i] * dilations_[i];
    return result;
  }

  // How many of a window's elements are not padding.
  Value CountInside(const Indices& result) const {
    Value count = 1;
    for (size_t i = 0; i < axes.size(); ++i) {
      const int d = first_ + i;
      const Value size(axes[i].range().extent);
      const Value start = result[d] * strides_[i] - before_[d];
      const auto count_below = [&](const Value& bound) {
        return te::Min(size, te::Max(0, (bound - start - 1) / dilations_[i] + 1));
      };
      count = count * (is_padded ? count_below(x_.shape()[d]) - count_below(0) : size);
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
    const Tensor padded = sliding.Padded(0, name);
    const auto term = [&](const Indices& i, DataType type) {
      return te::Cast(type, padded(sliding.Source(i)));
    };
    const Tensor sums =
        Accumulate(sliding.shape, AccumulatorType(x.dtype()), sliding.axes, term, name + "_sum");
    return Compute(
        sliding.shape,
        [&](const Indices& i) { return te::Cast(x.dtype(), sums(i) / sliding.CountInside(i)); },
        name);
  });
}

}  // namespace tenon::te::ops
