#include "tenon/te/ops/sampling.h"

#include <array>
#include <cmath>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "tenon/ir/data_type.h"
#include "tenon/support/diagnostic.h"
#include "tenon/support/lists.h"
#include "tenon/support/try.h"
#include "tenon/te/axis.h"
#include "tenon/te/compute.h"
#include "tenon/te/ops/dimensions.h"
#include "tenon/te/ops/elementwise.h"
#include "tenon/te/ops/reduce.h"
#include "tenon/te/reduction.h"

namespace tenon::te::ops {
namespace {

// A filter with up to this many taps is one formula, and a wider one a reduction.
constexpr int64_t kFewTaps = 4;
constexpr double kMaxWidth = 1 << 20;
// Far outside any tensor, and still an exact integer in every float type that indices are worked
// out in.
constexpr double kFar = 0x1p41;

// How many elements on each side of a place have a weight.
int ReachOf(Interpolation interpolation) { return interpolation == Interpolation::kCubic ? 2 : 1; }

Value WeightAt(const Value& distance, Interpolation interpolation, double a) {
  const Value t = te::Abs(distance);
  if (interpolation == Interpolation::kLinear) return te::Max(1 - t, 0);
  return te::Select(t <= 1, ((a + 2) * t - (a + 3)) * t * t + 1,
                    te::Select(t < 2, (((t - 5) * t + 8) * t - 4) * a, 0));
}

Value Clamped(const Value& index, const Value& extent) {
  return te::Max(te::Min(index, extent - 1), 0);
}

Value WholePart(const Value& place) {
  return te::Cast(kInt64, te::Floor(te::Max(te::Min(place, kFar), -kFar)));
}

// A float as the type of `x`. An integer is rounded to the nearest.
Value AsElementOf(const Tensor& x, const Value& value) {
  return te::Cast(x.dtype(), x.dtype().is_float() ? value : te::Round(value));
}

// Folds a place into the range of an extent's elements, as mirrors at its ends would.
Value Reflected(const Value& place, const Value& extent, bool aligns_corners) {
  const Value low = aligns_corners ? 0.0 : -0.5;
  const Value span = te::Cast(place.dtype(), aligns_corners ? extent - 1 : extent);
  const Value phase = te::Abs(place - low) % (2 * span);
  return te::Select(span > 0, te::Min(phase, 2 * span - phase) + low, 0);
}

// For one spatial dimension, the index and the weight of each tap of each point.
std::array<Tensor, 2> TapsOf(const Tensor& grid, int coordinate, const Value& extent,
                             const GridSampling& sampling, const std::string& name) {
  const auto [interpolation, outside, aligns_corners] = sampling;
  const bool is_nearest = interpolation == Interpolation::kNearest;
  Shape points = grid.shape();
  points.pop_back();
  const Tensor places = Compute(
      points,
      [&](const Indices& i) {
        const Value unit = Wide(grid(Joined<Value>(i, {coordinate})));
        const Value length = te::Cast(unit.dtype(), extent);
        Value place =
            aligns_corners ? (unit + 1) / 2 * (length - 1) : ((unit + 1) * length - 1) / 2;
        // A cubic filter moves each tap inside instead.
        if (outside == GridSampling::kZeros || interpolation == Interpolation::kCubic) return place;
        if (outside == GridSampling::kReflection) place = Reflected(place, extent, aligns_corners);
        return te::Max(te::Min(place, length - 1), 0);
      },
      name + "_place");
  const Shape shape = Joined<Value>(points, {is_nearest ? 1 : 2 * ReachOf(interpolation)});
  const auto place_of = [&](const Indices& i) { return places(Indices(i.begin(), i.end() - 1)); };
  const Tensor taps = Compute(
      shape,
      [&](const Indices& i) {
        return is_nearest ? WholePart(te::Round(place_of(i)))
                          : WholePart(place_of(i)) + i.back() + (1 - ReachOf(interpolation));
      },
      name + "_tap");
  return {Compute(
              shape,
              [&](const Indices& i) {
                return Clamped(outside == GridSampling::kReflection
                                   ? WholePart(Reflected(te::Cast(places.dtype(), taps(i)), extent,
                                                         aligns_corners) +
                                               0.5)
                                   : taps(i),
                               extent);
              },
              name + "_index"),
          Compute(
              shape,
              [&](const Indices& i) {
                const Value weight = is_nearest
                                         ? te::Cast(places.dtype(), 1)
                                         : WeightAt(place_of(i) - te::Cast(places.dtype(), taps(i)),
                                                    interpolation, Resampling().cubic_coefficient);
                return outside == GridSampling::kZeros
                           ? te::Select(taps(i) >= 0 && taps(i) < extent, weight, 0)
                           : weight;
              },
              name + "_weight")};
}

}  // namespace

Tensor Resample(const Tensor& x, int dimension, const Value& extent,
                absl::FunctionRef<Value(const Value&)> source, const Resampling& resampling,
                const std::string& name) {
  return Define(name, {x}, [&]() -> absl::StatusOr<Tensor> {
    const int d = TENON_TRY(DimensionOf(x, dimension));
    const auto [interpolation, coefficient, width, skips_outside] = resampling;
    if (!(width >= 1 && width <= kMaxWidth))
      return Refusal("its filter's width must be from 1 to 2^20");
    const Value length = x.shape()[d];
    const Shape shape = With(x.shape(), d, extent);
    if (interpolation == Interpolation::kNearest)
      return Compute(
          shape,
          [&](const Indices& i) {
            return x(With(i, d, Clamped(te::Cast(kInt64, source(i[d])), length)));
          },
          name);

    const auto reach = static_cast<int64_t>(std::ceil(ReachOf(interpolation) * width));
    const DataType type = x.dtype() == kFloat64 ? kFloat64 : kFloat32;
    const Tensor places = Compute(
        {extent}, [&](const Value& i) { return te::Cast(type, source(i)); }, name + "_place");
    const Tensor firsts = Compute(
        {extent}, [&](const Value& i) { return WholePart(places(i)) + (1 - reach); },
        name + "_first");
    const Tensor raw = Compute(
        {2 * reach, extent},
        [&](const Value& tap, const Value& i) {
          const Value index = firsts(i) + tap;
          const Value weight =
              WeightAt((te::Cast(type, index) - places(i)) / width, interpolation, coefficient);
          return skips_outside ? te::Select(index >= 0 && index < length, weight, 0) : weight;
        },
        name + "_weight");
    const Tensor weights =
        width > 1 || skips_outside
            ? Divide(raw, ops::Sum(raw, 0, Reduced::kKept, name + "_total"), name + "_share")
            : raw;
    const auto term = [&](const Indices& i, const Value& tap) {
      return te::Cast(type, x(With(i, d, Clamped(firsts(i[d]) + tap, length)))) *
             weights(tap, i[d]);
    };
    if (2 * reach <= kFewTaps) {
      return Compute(
          shape,
          [&](const Indices& i) {
            Value sum = term(i, 0);
            for (int tap = 1; tap < 2 * reach; ++tap) sum = sum + term(i, tap);
            return AsElementOf(x, sum);
          },
          name);
    }
    const Axis tap = ReduceAxis(2 * reach, "tap");
    const Tensor sums =
        Compute(shape, [&](const Indices& i) { return te::Sum(term(i, tap), tap); }, name + "_sum");
    return Apply(sums, [&](const Value& sum) { return AsElementOf(x, sum); }, name);
  });
}

Tensor GridSample(const Tensor& x, const Tensor& grid, const GridSampling& sampling,
                  const std::string& name) {
  return Define(name, {x, grid}, [&]() -> absl::StatusOr<Tensor> {
    TENON_TRY(CheckFloats(grid));
    const int count = x.rank() - 2;
    if (count < 1 || grid.rank() != x.rank() || !IsSame(grid.shape().back(), count) ||
        !IsSame(grid.shape()[0], x.shape()[0]))
      return Refusal(Described(grid), ", which is not a grid of points where ", Described(x));
    std::vector<std::array<Tensor, 2>> taps;
    Axes axes;
    for (int d = 0; d < count; ++d) {
      taps.push_back(
          TapsOf(grid, count - 1 - d, x.shape()[2 + d], sampling, absl::StrCat(name, d)));
      axes.push_back(ReduceAxis(taps[d][0].shape().back(), absl::StrCat("r", d)));
    }
    const Shape points = grid.shape();
    const DataType type = x.dtype() == kFloat64 ? kFloat64 : kFloat32;
    const Tensor sums = Compute(
        Joined<Value>({points[0], x.shape()[1]}, {points.begin() + 1, points.end() - 1}),
        [&](const Indices& i) {
          Indices element = {i[0], i[1]};
          Value weight = 1;
          for (int d = 0; d < count; ++d) {
            const Indices tap =
                Joined<Value>(Joined<Value>({i[0]}, {i.begin() + 2, i.end()}), {axes[d]});
            // The clamp changes nothing, and spares each read its check.
            element.push_back(Clamped(taps[d][0](tap), x.shape()[2 + d]));
            weight = weight * te::Cast(type, taps[d][1](tap));
          }
          return te::Sum(te::Select(weight == 0, 0, te::Cast(type, x(element)) * weight), axes);
        },
        name + "_sum");
    return Apply(sums, [&](const Value& sum) { return AsElementOf(x, sum); }, name);
  });
}

}  // namespace tenon::te::ops
