#include "tenon/te/ops/neural.h"

#include <limits>
#include <map>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "tenon/ir/build.h"
#include "tenon/ir/data_type.h"
#include "tenon/ir/semantics/sums.h"
#include "tenon/support/diagnostic.h"
#include "tenon/support/try.h"
#include "tenon/te/axis.h"
#include "tenon/te/compute.h"
#include "tenon/te/ops/dimensions.h"
#include "tenon/te/ops/linear.h"
#include "tenon/te/ops/reduce.h"
#include "tenon/te/reduction.h"

namespace tenon::te::ops {
namespace {

// The parts of a softmax. `largest` and `sum` keep the reduced dimension, with an extent of 1.
struct Exponentials {
  static absl::StatusOr<Exponentials> Of(const Tensor& x, int dimension, const std::string& name) {
    TENON_TRY(CheckFloats(x));
    const int d = TENON_TRY(DimensionOf(x, dimension));
    const Tensor largest = ops::ReduceMax(x, d, Reduced::kKept, name + "_max");
    const Tensor each = Elementwise(
        {x, largest}, [](const Values& v) { return te::Exp(Wide(v[0]) - v[1]); }, name + "_exp");
    return Exponentials{largest, each, ops::Sum(each, d, Reduced::kKept, name + "_sum")};
  }

  Tensor largest;
  Tensor each;
  Tensor sum;
};

// The last dimensions of `x`, which `scale` has.
absl::StatusOr<List<int>> DimensionsScaledBy(const Tensor& x, const Tensor& scale) {
  const Shape shape = x.shape();
  const int first = x.rank() - scale.rank();
  if (first < 0 || !absl::c_equal(Shape(shape.begin() + first, shape.end()), scale.shape(), IsSame))
    return Refusal(Described(x), " and ", Described(scale), ", which is not its last dimensions");
  std::vector<int> dimensions(scale.rank());
  absl::c_iota(dimensions, first);
  return dimensions;
}

// The mean of `term` over those dimensions of `x`, which stay with an extent of 1.
Tensor MeansOver(const Tensor& x, const List<int>& dimensions,
                 absl::FunctionRef<Value(const Indices&)> term, const std::string& name) {
  return Define(name, {x}, [&]() -> absl::StatusOr<Tensor> {
    TENON_TRY(CheckFloats(x));
    Shape shape = x.shape();
    std::map<int, Axis> reduced;
    Axes axes;
    Value count = 1;
    for (const int given : dimensions) {
      const int d = TENON_TRY(DimensionOf(x, given));
      if (reduced.contains(d)) return Refusal("dimension ", d, " is given twice");
      count = count * shape[d];
      axes.push_back(reduced[d] = ReduceAxis(std::exchange(shape[d], 1), absl::StrCat("k", d)));
    }
    const Tensor sums = Compute(
        shape,
        [&](const Indices& i) {
          Indices element = i;
          for (const auto& [d, axis] : reduced) element[d] = axis;
          return te::Sum(term(element), axes);
        },
        name + "_sum");
    return Apply(sums, [&](const Value& sum) { return sum / count; }, name);
  });
}

Tensor InverseRoot(const Tensor& squares, double epsilon, const std::string& name) {
  return Apply(
      squares, [&](const Value& square) { return te::Rsqrt(square + epsilon); }, name + "_factor");
}

}  // namespace

Tensor Softmax(const Tensor& x, int dimension, const std::string& name) {
  return Define(name, {x}, [&]() -> absl::StatusOr<Tensor> {
    const Exponentials parts = TENON_TRY(Exponentials::Of(x, dimension, name));
    // The sum is from 1 to the length of a row, so its reciprocal neither overflows nor underflows.
    const Tensor factor =
        Apply(parts.sum, [](const Value& sum) { return 1 / sum; }, name + "_factor");
    return Elementwise(
        {parts.each, factor}, [&](const Values& v) { return te::Cast(x.dtype(), v[0] * v[1]); },
        name);
  });
}

Tensor LogSoftmax(const Tensor& x, int dimension, const std::string& name) {
  return Define(name, {x}, [&]() -> absl::StatusOr<Tensor> {
    const Exponentials parts = TENON_TRY(Exponentials::Of(x, dimension, name));
    return Elementwise(
        {x, parts.largest, Apply(parts.sum, te::Log, name + "_log")},
        [&](const Values& v) { return te::Cast(x.dtype(), Wide(v[0]) - v[1] - v[2]); }, name);
  });
}

Moments MomentsOf(const Tensor& x, const List<int>& dimensions, double epsilon,
                  const std::string& name) {
  const Tensor mean =
      MeansOver(x, dimensions, [&](const Indices& i) { return Wide(x(i)); }, name + "_mean");
  if (!mean.status().ok()) return {mean, mean};
  // The variance uses deviations, since mean(x * x) - mean(x)^2 would suffer cancellation.
  const auto square = [&](const Indices& i) {
    const Value deviation = x(i) - mean(BroadcastIndices(mean.shape(), i));
    return deviation * deviation;
  };
  return {mean, InverseRoot(MeansOver(x, dimensions, square, name + "_variance"), epsilon, name)};
}

Tensor InverseRootMeanSquare(const Tensor& x, const List<int>& dimensions, double epsilon,
                             const std::string& name) {
  const auto square = [&](const Indices& i) { return Wide(x(i)) * Wide(x(i)); };
  return InverseRoot(MeansOver(x, dimensions, square, name + "_square"), epsilon, name);
}

Tensor Normalize(const Tensor& x, const Moments& moments, const Operand& scale, const Operand& bias,
                 const std::string& name) {
  return OfOperands(
      {x, moments.mean, moments.inverse_deviation, scale, bias},
      [&](const Values& v) {
        return te::Cast(x.dtype(), te::Fma((v[0] - v[1]) * v[2], v[3], v[4]));
      },
      name);
}

Tensor LayerNorm(const Tensor& x, const Tensor& scale, const Tensor& bias, double epsilon,
                 const std::string& name) {
  return Define(name, {x, scale, bias}, [&]() -> absl::StatusOr<Tensor> {
    if (!absl::c_equal(bias.shape(), scale.shape(), IsSame))
      return Refusal(Described(bias), ", but ", Described(scale));
    TENON_TRY(CheckFloats(x));
    return Normalize(x, MomentsOf(x, TENON_TRY(DimensionsScaledBy(x, scale)), epsilon, name), scale,
                     bias, name);
  });
}

Tensor RmsNorm(const Tensor& x, const Tensor& scale, double epsilon, const std::string& name) {
  return Define(name, {x, scale}, [&]() -> absl::StatusOr<Tensor> {
    const Tensor factor =
        InverseRootMeanSquare(x, TENON_TRY(DimensionsScaledBy(x, scale)), epsilon, name);
    return Elementwise(
        {x, factor, scale},
        [&](const Values& v) { return te::Cast(x.dtype(), v[0] * v[1] * v[2]); }, name);
  });
}

Tensor Rotate(const Tensor& x, const Tensor& cosines, const Tensor& sines, Pairs pairs,
              const std::string& name) {
  return Define(name, {x, cosines, sines}, [&]() -> absl::StatusOr<Tensor> {
    TENON_TRY(CheckFloats(x));
    const int last = TENON_TRY(DimensionOf(x, -1));
    const Value count = cosines.shape()[TENON_TRY(DimensionOf(cosines, -1))];
    const Shape turned = With(x.shape(), last, count);
    if (AsInt((x.shape()[last] - 2 * count).expr()).value_or(0) < 0 ||
        !absl::c_equal(TENON_TRY(BroadcastShape({turned, cosines.shape(), sines.shape()})), turned,
                       IsSame))
      return Refusal(Described(cosines), ", which is not an angle for each pair where ",
                     Described(x));
    const auto element = [&](const Indices& i) {
      const auto term = [&](const Value& partner, const Value& pair, const Value& sign) {
        const auto at = [&](const Tensor& table) {
          return table(BroadcastIndices(table.shape(), With(i, last, pair)));
        };
        return te::Cast(x.dtype(), Wide(x(i)) * at(cosines) +
                                       sign * Wide(x(With(i, last, partner))) * at(sines));
      };
      const Value& j = i[last];
      const Value result =
          pairs == Pairs::kNeighbours
              ? term(j / 2 * 2 + 1 - j % 2, j / 2, te::Cast(x.dtype(), j % 2 * 2 - 1))
              : te::IfThenElse(j < count, term(j + count, j, -1), term(j - count, j - count, 1));
      return IsSame(x.shape()[last], 2 * count) ? result
                                                : te::IfThenElse(j < 2 * count, result, x(i));
    };
    return Compute(x.shape(), element, name);
  });
}

Tensor Attention(const Tensor& q, const Tensor& k, const Tensor& v, const AttentionOptions& options,
                 const std::string& name) {
  return Define(name, {q, k, v, options.mask.value_or(q)}, [&]() -> absl::StatusOr<Tensor> {
    TENON_TRY(CheckFloats(q));
    const DataType wide = AccumulatorType(q.dtype());
    const Tensor products = Einsum("...qd,...kd->...qk", {q, k}, wide, name + "_products");
    TENON_TRY(products.status());
    const std::optional<Tensor>& mask = options.mask;
    if (mask && !absl::c_equal(TENON_TRY(BroadcastShape({products.shape(), mask->shape()})),
                               products.shape(), IsSame))
      return Refusal(Described(*mask), ", which is larger than the scores");
    const Value scale =
        options.scale ? Value(*options.scale) : te::Rsqrt(te::Cast(wide, q.shape().back()));
    const Value never = -std::numeric_limits<double>::infinity();
    const Tensor scores = Compute(
        products.shape(),
        [&](const Indices& i) {
          Value score = products(i) * scale;
          if (mask) {
            const Value entry = (*mask)(BroadcastIndices(mask->shape(), i));
            score = mask->dtype().is_bool() ? te::Select(entry, score, never)
                                            : score + te::Cast(wide, entry);
          }
          return options.is_causal ? te::Select(i.back() <= i[i.size() - 2], score, never) : score;
        },
        name + "_scores");
    return Einsum("...qk,...kn->...qn", {Softmax(scores, -1, name + "_weights"), v}, q.dtype(),
                  name);
  });
}

}  // namespace tenon::te::ops
