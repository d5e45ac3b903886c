#include "tenon/te/ops/sampling.h"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <ranges>
#include <span>
#include <string_view>
#include <tuple>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/status/statusor.h"
#include "tenon/graph/onnx/operator.h"
#include "tenon/graph/onnx/operators/operators.h"
#include "tenon/ir/data_type.h"
#include "tenon/ir/expr.h"
#include "tenon/ir/operation.h"
#include "tenon/ir/span.h"
#include "tenon/support/diagnostic.h"
#include "tenon/support/lists.h"
#include "tenon/support/try.h"
#include "tenon/te/compute.h"
#include "tenon/te/ops/dimensions.h"
#include "tenon/te/ops/elementwise.h"
#include "tenon/te/tensor.h"
#include "tenon/te/value.h"

namespace tenon::graph {
namespace {

namespace ops = te::ops;
using te::Indices;
using te::Tensor;
using te::Value;
using te::Values;

enum Coordinates : uint8_t {
  kAsymmetric,
  kHalfPixel,
  kHalfPixelSymmetric,
  kPytorchHalfPixel,
  kAlignCorners,
  kHalfPixelForNearest,
  kCrop
};
enum Rounding : uint8_t { kFloor, kCeil, kHalvesDown, kHalvesUp };

Value Real(const Value& value) { return te::Cast(kFloat32, value); }

// How one dimension is resized. The standard's own code, and ONNX Runtime, work these out in
// float32.
struct Stretch {
  Value Source(const Value& index, Coordinates coordinates) const {
    const Value x = Real(index);
    Value centred = (x + 0.5) / scale - 0.5;
    const Value steps = exact_length - 1;
    switch (coordinates) {
      case kAsymmetric:
        return x / scale;
      case kHalfPixel:
        return centred;
      case kHalfPixelSymmetric:
        return Real(from) / 2 * (1 - Real(to) / exact_length) + centred;
      case kPytorchHalfPixel:
        return te::Select(to > 1, centred, 0);
      case kAlignCorners:
        return te::Select(to > 1, x * Real(from - 1) / steps, 0);
      case kHalfPixelForNearest:
        return (x + 0.5) / scale;
      case kCrop:
        break;
    }
    return te::Select(to > 1, start * Real(from - 1) + x * (end - start) * Real(from - 1) / steps,
                      0.5 * (start + end) * Real(from - 1));
  }

  int dimension;
  Value from;
  Value to;
  Value scale;
  Value exact_length;  // Before it was rounded to `to`.
  Value start = 0;     // Of the region that kCrop takes, from 0 to 1.
  Value end = 1;
};

Value Rounded(const Value& place, Rounding rounding) {
  const Value moved = rounding == kHalvesDown ? place - 0.5
                      : rounding == kHalvesUp ? place + 0.5
                                              : place;
  return rounding == kFloor || rounding == kHalvesUp ? te::Floor(moved)
                                                     : te::Maths(Intrinsic::kCeil, {moved});
}

std::optional<double> NumberIn(const Value& value) {
  const Expr expr = value.expr();
  return expr.As<Constant>() ? std::optional(expr.As<Constant>()->value.ToDouble()) : std::nullopt;
}

// A whole scale gives an exact formula of a symbolic extent, which later operators can reason
// about.
Value Scaled(const Operator& op, const Value& extent, const Value& scale) {
  const double factor = NumberIn(scale).value_or(0.5);
  if (factor == std::floor(factor) && factor <= 1 << 20)
    return extent * static_cast<int64_t>(factor);
  return op.Evaluated(te::Cast(kInt64, te::Floor(Real(extent) * scale)));
}

absl::StatusOr<std::vector<Stretch>> StretchesOf(const Operator& op, bool crops) {
  const Tensor x = op[0];
  std::vector<int> dimensions = TENON_TRY(Operator::Dimensions(op.Ints("axes"), x.rank()));
  if (dimensions.empty()) absl::c_iota(dimensions = std::vector<int>(x.rank()), 0);
  const bool is_old = op.node.op == "Upsample" || op.node.opset < 11;
  const auto* listed = op.node.Find<std::vector<float>>("scales");
  const size_t input = is_old ? 1 : 2;
  const Values scales = listed != nullptr ? Map<Value>(*listed, Real)
                        : op.Has(input)   ? TENON_TRY(op.Formulas(input))
                                          : Values();
  const Values extents = op.Has(3) ? TENON_TRY(op.Formulas(3)) : Values();
  const Values region = crops ? TENON_TRY(op.Formulas(1)) : Values();
  if (scales.size() + extents.size() != dimensions.size() ||
      (!scales.empty() && !extents.empty()) || (crops && region.size() != 2 * dimensions.size()))
    return Refusal("it needs either a scale or a size for each of ", dimensions.size(),
                   " dimension(s), and to crop a start and an end");

  const int policy =
      TENON_TRY(op.Choice("keep_aspect_ratio_policy", {"stretch", "not_larger", "not_smaller"}));
  std::optional<Value> common;
  for (size_t n = 0; policy > 0 && n < extents.size(); ++n) {
    const Value scale = Real(extents[n]) / Real(x.shape()[dimensions[n]]);
    common = op.Evaluated(!common       ? scale
                          : policy == 1 ? te::Min(*common, scale)
                                        : te::Max(*common, scale));
  }
  std::vector<Stretch> stretches;
  for (size_t n = 0; n < dimensions.size(); ++n) {
    const Value from = x.shape()[dimensions[n]];
    const Value scale = !scales.empty() ? scales[n]
                        : common        ? *common
                        : op.sizes.AreSame(from, extents[n])
                            ? Real(1)
                            : op.Evaluated(Real(extents[n]) / Real(from));
    if (!scales.empty() && !(NumberIn(scale).value_or(1) > 0))
      return Refusal("its scales must be positive");
    const Value to = !scales.empty() ? Scaled(op, from, scale)
                     : common
                         ? op.Evaluated(te::Cast(kInt64, te::Floor(*common * Real(from) + 0.5)))
                         : extents[n];
    Stretch& stretch = stretches.emplace_back(
        Stretch{dimensions[n], from, to, scale,
                scales.empty() && !common ? Real(to) : op.Evaluated(scale * Real(from))});
    if (crops)
      std::tie(stretch.start, stretch.end) =
          std::pair(Real(region[n]), Real(region[n + dimensions.size()]));
  }
  return stretches;
}

Outputs Resize(const Operator& op) {
  // Each first choice is what the opsets from before that attribute do.
  const auto coordinates = static_cast<Coordinates>(
      TENON_TRY(op.Choice("coordinate_transformation_mode",
                          {"asymmetric", "half_pixel", "half_pixel_symmetric", "pytorch_half_pixel",
                           "align_corners", "tf_half_pixel_for_nn", "tf_crop_and_resize"})));
  const auto rounding = static_cast<Rounding>(TENON_TRY(
      op.Choice("nearest_mode", {"floor", "ceil", "round_prefer_floor", "round_prefer_ceil"})));
  const auto interpolation =
      static_cast<ops::Interpolation>(TENON_TRY(op.Choice("mode", {"nearest", "linear", "cubic"})));
  const bool is_nearest = interpolation == ops::Interpolation::kNearest;
  const std::vector<Stretch> stretches = TENON_TRY(StretchesOf(op, coordinates == kCrop));

  // Integers are rounded once, after the last dimension.
  Tensor x = is_nearest || op[0].dtype() == kFloat32 || op[0].dtype() == kFloat64
                 ? op[0]
                 : ops::Cast(kFloat32, op[0], op.Name("float"));
  for (const Stretch& stretch : std::views::reverse(stretches)) {
    const std::optional<double> scale = NumberIn(stretch.scale);
    if (scale == 1 && coordinates != kCrop && coordinates != kHalfPixelForNearest) continue;
    if (op.Int("antialias") != 0 && !scale)
      return ErrorAt({}, "its filter's width would depend on a named dimension",
                     "fix the dimension with -DNAME=VALUE");
    const bool repeats = is_nearest && coordinates == kAsymmetric && rounding == kFloor &&
                         scale >= 1 && scale <= 1 << 20 && *scale == std::floor(*scale);
    const auto source = [&](const Value& index) {
      if (repeats) return index / static_cast<int64_t>(*scale);
      // Opset 10 rounds up where it shrinks.
      const Rounding own = op.node.opset < 11 && scale.value_or(1) < 1 ? kCeil : rounding;
      return is_nearest ? Rounded(stretch.Source(index, coordinates), own)
                        : stretch.Source(index, coordinates);
    };
    const double width = op.Int("antialias") != 0 && *scale > 0 ? std::max(1 / *scale, 1.0) : 1;
    x = ops::Resample(
        x, stretch.dimension, stretch.to, source,
        {interpolation, op.Float("cubic_coeff_a"), width, op.Int("exclude_outside") != 0}, op.name);
  }
  if (coordinates != kCrop && x.dtype() == op[0].dtype()) return x;
  return te::Compute(
      x.shape(),
      [&](const Indices& i) {
        Value is_inside = true;
        for (const Stretch& stretch : coordinates == kCrop ? stretches : std::vector<Stretch>()) {
          const Value place = stretch.Source(i[stretch.dimension], kCrop);
          is_inside = is_inside && place >= 0 && place <= Real(stretch.from - 1);
        }
        const Value value =
            x.dtype().is_float() && !op[0].dtype().is_float() ? te::Round(x(i)) : x(i);
        return te::Select(is_inside, te::Cast(op[0].dtype(), value),
                          te::Cast(op[0].dtype(), op.Float("extrapolation_value")));
      },
      op.Name("result"));
}

Outputs GridSample(const Operator& op) {
  const std::vector<std::string_view> modes =
      op.node.opset < 20 ? std::vector<std::string_view>{"nearest", "bilinear", "bicubic"}
                         : std::vector<std::string_view>{"nearest", "linear", "cubic"};
  const ops::GridSampling sampling{
      static_cast<ops::Interpolation>(TENON_TRY(op.Choice("mode", modes))),
      static_cast<ops::GridSampling::Outside>(
          TENON_TRY(op.Choice("padding_mode", {"zeros", "border", "reflection"}))),
      op.Int("align_corners") != 0};
  if (op[1].rank() == 0) return Refusal("its grid is a scalar");
  return ops::GridSample(op[0],
                         TENON_TRY(op.Fitted(op[1], ops::With(op[1].shape(), 0, op[0].shape()[0]))),
                         sampling, op.name);
}

constexpr Definition kOperators[] = {
    {"GridSample", GridSample}, {"Resize", Resize}, {"Upsample", Resize}};

}  // namespace

std::span<const Definition> SamplingOperators() { return kOperators; }

}  // namespace tenon::graph
