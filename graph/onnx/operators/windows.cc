#include "tenon/te/ops/windows.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/container/flat_hash_set.h"
#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "tenon/graph/onnx/operator.h"
#include "tenon/graph/onnx/operators/operators.h"
#include "tenon/ir/build.h"
#include "tenon/ir/data_type.h"
#include "tenon/ir/span.h"
#include "tenon/support/diagnostic.h"
#include "tenon/support/lists.h"
#include "tenon/support/try.h"
#include "tenon/te/compute.h"
#include "tenon/te/operation.h"
#include "tenon/te/ops/dimensions.h"
#include "tenon/te/ops/elementwise.h"
#include "tenon/te/ops/indexing.h"
#include "tenon/te/ops/quantized.h"
#include "tenon/te/ops/reduce.h"
#include "tenon/te/ops/shape.h"
#include "tenon/te/ops/winograd.h"
#include "tenon/te/tensor.h"
#include "tenon/te/value.h"

namespace tenon::graph {
namespace {

// Convolutions and pools.

namespace ops = te::ops;
using te::Indices;
using te::Shape;
using te::Tensor;
using te::Value;
using te::Values;

enum AutoPad : uint8_t { kNotSet, kValid, kSameUpper, kSameLower };
// No window is this large, and sums and products of a few such numbers cannot wrap.
constexpr int64_t kMaxStep = 1 << 20;

absl::StatusOr<AutoPad> AutoPadOf(const Operator& op) {
  return static_cast<AutoPad>(
      TENON_TRY(op.Choice("auto_pad", {"NOTSET", "VALID", "SAME_UPPER", "SAME_LOWER"})));
}

absl::StatusOr<std::vector<int64_t>> ListOfSteps(const Operator& op, std::string_view attribute,
                                                 size_t count, int64_t least) {
  std::vector<int64_t> list = op.Ints(attribute);
  if (list.empty()) list.assign(count, least);
  if (list.size() != count ||
      absl::c_any_of(list, [&](int64_t each) { return each < least || each > kMaxStep; }))
    return Refusal("its ", attribute, " must be ", count, " number(s) from ", least, " to ",
                   kMaxStep);
  return list;
}

// The window as the attributes spell it out, without any automatic padding.
absl::StatusOr<ops::Window> ListedWindow(const Operator& op, int count) {
  if (count < 1)
    return Refusal(ops::Described(op[0]), ", but needs a batch, channels and a spatial dimension");
  const std::vector<int64_t> pads = TENON_TRY(AutoPadOf(op)) == kNotSet
                                        ? TENON_TRY(ListOfSteps(op, "pads", 2 * count, 0))
                                        : std::vector<int64_t>(2 * count);
  return ops::Window{.strides = TENON_TRY(ListOfSteps(op, "strides", count, 1)),
                     .padding = std::vector(pads.begin(), pads.begin() + count),
                     .padding_after = std::vector(pads.begin() + count, pads.end()),
                     .dilations = TENON_TRY(ListOfSteps(op, "dilations", count, 1)),
                     .rounds_up = op.Int("ceil_mode") != 0 && TENON_TRY(AutoPadOf(op)) == kNotSet,
                     .averages_padding = op.Int("count_include_pad") != 0};
}

// Shares `total` out between the two ends of a dimension.
absl::Status SetPadding(const Operator& op, const Value& total, bool is_more_after, int d,
                        ops::Window& window) {
  const std::optional<int64_t> known = AsInt(op.sizes.Simplified(total).expr());
  if (!known)
    return ErrorAt({}, "its padding would depend on a named dimension",
                   "fix the dimension with -DNAME=VALUE");
  const int64_t half = *known >> 1;
  window.padding[d] = is_more_after ? half : *known - half;
  window.padding_after[d] = *known - window.padding[d];
  return absl::OkStatus();
}

absl::StatusOr<ops::Window> WindowOf(const Operator& op, const Shape& size) {
  const int count = op[0].rank() - 2;
  ops::Window window = TENON_TRY(ListedWindow(op, count));
  if (size.size() != count) return Refusal("its window must have ", count, " dimension(s)");
  const AutoPad automatic = TENON_TRY(AutoPadOf(op));
  for (int d = 0; automatic >= kSameUpper && d < count; ++d) {
    const Value last = (op[0].shape()[2 + d] - 1) % window.strides[d];
    TENON_TRY(SetPadding(op, te::Max((size[d] - 1) * window.dilations[d] - last, 0),
                         automatic == kSameUpper, d, window));
  }
  return window;
}

Shape SpatialPartOf(const Tensor& x) {
  const Shape shape = x.shape();
  return {shape.begin() + std::min(2, x.rank()), shape.end()};
}

// Whether it follows from weights alone.
bool IsConstant(const Tensor& tensor) {
  std::vector<const te::Operation*> left = {tensor.operation().get()};
  absl::flat_hash_set<const te::Operation*> seen;
  while (!left.empty()) {
    const te::Operation& operation = *left.back();
    left.pop_back();
    if (const auto* input = std::get_if<te::Input>(&operation.kind);
        input != nullptr && !input->table)
      return false;
    for (const te::OperationRef& source : operation.sources.operations) {
      if (seen.insert(source.get()).second) left.push_back(source.get());
    }
  }
  return true;
}

absl::StatusOr<Tensor> Convolve(const Operator& op, const Tensor& x, const Tensor& weights,
                                std::optional<DataType> dtype, std::string_view role = "",
                                const std::optional<Value>& fill = std::nullopt) {
  ops::Window window = TENON_TRY(WindowOf(op, SpatialPartOf(weights)));
  const int64_t groups = std::min(op.Int("group"), kMaxStep);
  Tensor fitted =
      AsInt(x.shape()[1].expr())
          ? x
          : TENON_TRY(op.Fitted(x, ops::With(x.shape(), 1, weights.shape()[1] * groups)));
  const auto is_some = [](int64_t padding) { return padding > 0; };
  if (fill &&
      (absl::c_any_of(window.padding, is_some) || absl::c_any_of(window.padding_after, is_some))) {
    const auto along_all = [](const te::List<int64_t>& spatial) {
      return Joined<Value>({0, 0}, {spatial.begin(), spatial.end()});
    };
    fitted = ops::Pad(fitted, along_all(window.padding), along_all(window.padding_after), *fill,
                      op.Name("pad"));
    window.padding = window.padding_after = 0;
  }
  const int tile = op.allows_winograd && !op.strict_fp && groups == 1 && !dtype &&
                           fitted.status().ok() && weights.status().ok()
                       ? ops::BestWinogradTile(fitted, weights, window)
                       : 0;
  if (tile > 0 && IsConstant(weights))
    return ops::WinogradConvolution(fitted, weights, window, tile, op.Name(role));
  return ops::Convolution(fitted, weights, window, groups, dtype, op.Name(role));
}

absl::StatusOr<Tensor> WithBias(const Operator& op, const Tensor& x, size_t input) {
  TENON_TRY(x.status());
  if (!op.Has(input)) return x;
  const Tensor bias = TENON_TRY(op.Fitted(op[input], {x.shape()[1]}));
  return te::Compute(
      x.shape(), [&](const Indices& i) { return x(i) + bias(i[1]); }, op.Name("bias"));
}

Outputs ConvTranspose(const Operator& op) {
  const int count = op[0].rank() - 2;
  ops::Window window = TENON_TRY(ListedWindow(op, count));
  const std::vector<int64_t> extra = TENON_TRY(ListOfSteps(op, "output_padding", count, 0));
  std::vector<int64_t> wanted = op.Ints("output_shape");
  if (wanted.size() == count + 2) wanted.erase(wanted.begin(), wanted.begin() + 2);
  if (!wanted.empty() && wanted.size() != count)
    return Refusal("its output_shape must have ", count, " number(s)");
  const AutoPad automatic = TENON_TRY(AutoPadOf(op));
  for (int d = 0; d < count; ++d) {
    const Value extent = op[0].shape()[2 + d];
    const Value whole = (extent - 1) * window.strides[d] +
                        (op[1].shape()[2 + d] - 1) * window.dilations[d] + (1 + extra[d]);
    TENON_TRY(whole.status());
    if (!wanted.empty() || automatic >= kSameUpper) {
      const Value total = whole - (wanted.empty() ? extent * window.strides[d] : wanted[d]);
      TENON_TRY(SetPadding(op, te::Max(total, 0), automatic == kSameUpper, d, window));
      // A result that is larger than the windows reach has its zeros at the end.
      window.padding_after[d] += AsInt(op.sizes.Simplified(te::Min(total, 0)).expr()).value_or(0);
    }
    window.padding_after[d] -= extra[d];
  }
  return TENON_TRY(
      WithBias(op, ops::TransposedConvolution(op[0], op[1], window, op.Int("group"), op.name), 2));
}

// An operand less its zero point, of which there is one, or one for each index of dimension 0.
absl::StatusOr<Tensor> Centred(const Operator& op, size_t input, size_t zero) {
  const bool is_one = !op.Has(zero) || IsInt(ops::CountOf(op[zero].shape()).expr(), 1);
  const ops::Operand point = !op.Has(zero) ? ops::Operand(0)
                             : is_one      ? ops::Operand(op[zero](Indices(op[zero].rank(), 0)))
                                           : TENON_TRY(op.Along(op[zero], op[input], 0));
  return ops::OfOperands(
      {op[input], point},
      [](const Values& v) { return te::Cast(kInt16, v[0]) - te::Cast(kInt16, v[1]); },
      op.Name("centred"));
}

// Whether the weights, less their zero points, fit an int8. Quantizers mostly see to that.
bool AreSymmetric(const Operator& op, size_t weights, size_t zero) {
  const int middle = op[weights].dtype() == kInt8 ? 0 : 128;
  if (!op.Has(zero)) return middle == 0;
  const std::optional<std::vector<Expr>> points = op.known.ElementsOf(op[zero], false);
  return points && absl::c_all_of(*points, [&](const Expr& point) { return IsInt(point, middle); });
}

absl::StatusOr<Tensor> IntegerConvolution(const Operator& op, size_t x_zero, size_t weights,
                                          size_t weights_zero, std::string_view role) {
  const Tensor centred = TENON_TRY(Centred(op, weights, weights_zero));
  if (!AreSymmetric(op, weights, weights_zero) ||
      (op.Has(x_zero) && !IsInt(ops::CountOf(op[x_zero].shape()).expr(), 1)))
    return Convolve(op, TENON_TRY(Centred(op, 0, x_zero)), centred, kInt32, role);

  // Unsigned times signed bytes is what processors multiply four at a time. So the zero point stays
  // in the sums, as the padding too, and its share is taken off afterwards.
  const auto as_unsigned = [&](const Value& x) {
    return te::Cast(kUInt8, te::Cast(kInt32, x) + (op[0].dtype() == kInt8 ? 128 : 0));
  };
  const Value zero = as_unsigned(op.Has(x_zero) ? op.Only(x_zero) : 0);
  const Tensor bytes = ops::Cast(kInt8, centred, op.Name("weights"));
  const Tensor x =
      op[0].dtype() == kInt8 ? ops::Apply(op[0], as_unsigned, op.Name("unsigned")) : op[0];
  const Tensor sums = TENON_TRY(Convolve(op, x, bytes, kInt32, "products", zero));
  TENON_TRY(sums.status());
  std::vector<int> window(bytes.rank() - 1);
  absl::c_iota(window, 1);
  const Tensor totals = ops::Sum(ops::Cast(kInt32, bytes, op.Name("wide")), window,
                                 ops::Reduced::kDropped, op.Name("totals"));
  return te::Compute(
      sums.shape(),
      [&](const Indices& i) { return sums(i) - te::Cast(kInt32, zero) * totals(i[1]); },
      op.Name(role));
}

Outputs QLinearConv(const Operator& op) {
  const Tensor sums =
      TENON_TRY(WithBias(op, TENON_TRY(IntegerConvolution(op, 2, 3, 5, "sums")), 8));
  const bool has_one_scale = IsInt(ops::CountOf(op[4].shape()).expr(), 1);
  const Tensor steps = ops::OfOperands(
      {sums, has_one_scale ? ops::Operand(op.Only(4)) : TENON_TRY(op.Along(op[4], sums, 1))},
      [&](const Values& v) { return te::Cast(kFloat32, v[0]) * (op.Only(1) * v[1] / op.Only(6)); },
      op.Name("steps"));
  return ops::Quantize(steps, 1, op.Only(7), op[7].dtype(), op.name);
}

struct Pool {
  static absl::StatusOr<Pool> Of(const Operator& op) {
    const std::vector<int64_t> size =
        TENON_TRY(ListOfSteps(op, "kernel_shape", std::max(op[0].rank() - 2, 0), 1));
    return Pool{size, TENON_TRY(WindowOf(op, {size.begin(), size.end()}))};
  }

  std::vector<int64_t> size;
  ops::Window window;
};

Outputs MaxPool(const Operator& op) {
  const Pool pool = TENON_TRY(Pool::Of(op));
  Tensor largest = ops::MaxPool(op[0], pool.size, pool.window, op.name);
  if (!op.Gives(1) || !largest.status().ok()) return largest;
  const te::Tensors places = ops::ArgMaxPool(op[0], pool.size, pool.window, op.Name("place"));
  return te::Tensors{largest, te::Compute(
                                  largest.shape(),
                                  [&](const Indices& i) {
                                    Shape shape = op[0].shape();
                                    Indices element = Joined<Value>(
                                        {i[0], i[1]},
                                        Map(places, [&](const Tensor& place) { return place(i); }));
                                    if (op.Int("storage_order") != 0) {
                                      std::reverse(shape.begin() + 2, shape.end());
                                      std::reverse(element.begin() + 2, element.end());
                                    }
                                    return ops::PositionOf(shape, element);
                                  },
                                  op.Name("indices"))};
}

Outputs MaxUnpool(const Operator& op) {
  const Pool pool = TENON_TRY(Pool::Of(op));
  Shape shape = op[0].shape();
  for (size_t d = 0; d < pool.size.size(); ++d)
    shape[2 + d] = (shape[2 + d] - 1) * pool.window.strides[d] +
                   (pool.size[d] - pool.window.padding[d] - pool.window.padding_after[d]);
  const Value count = ops::CountOf(op[0].shape());
  const Tensor zeros = te::Compute(
      {ops::CountOf(shape)}, [&](const Value& /*i*/) { return te::Cast(op[0].dtype(), 0); },
      op.Name("zeros"));
  const Tensor flat = ops::PutAlong(zeros, TENON_TRY(op.Reshaped(op[1], {count}, "places")),
                                    TENON_TRY(op.Reshaped(op[0], {count}, "values")), 0,
                                    ops::Update::kReplace, op.Name("flat"));
  Tensor plain = TENON_TRY(op.Reshaped(flat, shape));
  if (!op.Has(2)) return plain;
  // The indices count in the shape that the attributes give, and a larger one only adds zeros.
  Shape after = TENON_TRY(op.Formulas(2));
  if (after.size() != shape.size())
    return Refusal("its output_shape must have ", shape.size(), " number(s)");
  for (size_t d = 0; d < shape.size(); ++d) after[d] = after[d] - shape[d];
  return ops::Pad(plain, Shape(shape.size(), 0), after, 0, op.Name("padded"));
}

Outputs Col2Im(const Operator& op) {
  const std::vector<int64_t> size = TENON_TRY(op.Numbers(2));
  const Shape image = TENON_TRY(op.Formulas(1));
  if (op[0].rank() != 3 || image.size() != size.size() || size.size() > 3 ||
      absl::c_any_of(size, [](int64_t each) { return each < 1 || each > kMaxStep; }))
    return Refusal("it takes three dimensions, and an image and a block of one rank");
  const ops::Window window = TENON_TRY(ListedWindow(op, size.size()));
  Shape shape = Joined<Value>(
      {op[0].shape()[0], op[0].shape()[1] / ops::CountOf(Shape(size.begin(), size.end()))},
      {size.begin(), size.end()});
  ops::Window exact = window;
  for (size_t d = 0; d < size.size(); ++d) {
    const Value room = image[d] + (window.padding[d] + window.padding_after[d] -
                                   (size[d] - 1) * window.dilations[d] - 1);
    shape.push_back(room / window.strides[d] + 1);
    const std::optional<int64_t> unreached =
        AsInt(op.sizes.Simplified(room % window.strides[d]).expr());
    if (!unreached)
      return ErrorAt({}, "its padding would depend on a named dimension",
                     "fix the dimension with -DNAME=VALUE");
    exact.padding_after[d] -= *unreached;
  }
  return ops::OverlapAdd(TENON_TRY(op.Reshaped(op[0], shape, "windows")), exact, op.name);
}

Outputs Norms(const Operator& op, absl::FunctionRef<Tensor(const Tensor&)> sum) {
  const int64_t p = op.Int("p");
  if (p < 1) return Refusal("its p must be positive");
  const Tensor powers = ops::Apply(
      op[0],
      [&](const Value& x) { return p == 2 ? ops::Wide(x) * x : te::Pow(te::Abs(ops::Wide(x)), p); },
      op.Name("power"));
  return ops::Apply(
      sum(powers),
      [&](const Value& total) {
        return te::Cast(op[0].dtype(), p == 2 ? te::Sqrt(total) : te::Pow(total, 1.0 / p));
      },
      op.name);
}

Outputs LpPool(const Operator& op) {
  const Pool pool = TENON_TRY(Pool::Of(op));
  return Norms(
      op, [&](const Tensor& x) { return ops::SumPool(x, pool.size, pool.window, op.Name("sum")); });
}

template <Tensor (*kReducer)(const Tensor&, const te::List<int>&, ops::Reduced, const std::string&)>
Tensor OverSpace(const Tensor& x, const std::string& name) {
  std::vector<int> dimensions(std::max(x.rank() - 2, 0));
  absl::c_iota(dimensions, 2);
  return dimensions.empty() ? x : kReducer(x, dimensions, ops::Reduced::kKept, name);
}

constexpr Definition kOperators[] = {
    {"Col2Im", Col2Im},
    {"ConvTranspose", ConvTranspose},
    {"LpPool", LpPool},
    {"MaxPool", MaxPool},
    {"MaxUnpool", MaxUnpool},
    {"QLinearConv", QLinearConv},
    {"Conv",
     [](const Operator& op) -> Outputs {
       return TENON_TRY(WithBias(op, TENON_TRY(Convolve(op, op[0], op[1], std::nullopt)), 2));
     }},
    {"ConvInteger",
     [](const Operator& op) -> Outputs { return TENON_TRY(IntegerConvolution(op, 2, 1, 3, "")); }},
    {"AveragePool",
     [](const Operator& op) -> Outputs {
       const Pool pool = TENON_TRY(Pool::Of(op));
       return ops::AveragePool(op[0], pool.size, pool.window, op.name);
     }},
    {"GlobalAveragePool",
     [](const Operator& op) -> Outputs { return OverSpace<ops::Mean>(op[0], op.name); }},
    {"GlobalMaxPool",
     [](const Operator& op) -> Outputs { return OverSpace<ops::ReduceMax>(op[0], op.name); }},
    {"GlobalLpPool",
     [](const Operator& op) {
       return Norms(op, [&](const Tensor& x) { return OverSpace<ops::Sum>(x, op.Name("sum")); });
     }},
};

}  // namespace

std::span<const Definition> WindowOperators() { return kOperators; }

}  // namespace tenon::graph
