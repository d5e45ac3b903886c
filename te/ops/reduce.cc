#include "tenon/te/ops/reduce.h"

#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "tenon/ir/data_type.h"
#include "tenon/ir/semantics/sums.h"
#include "tenon/support/diagnostic.h"
#include "tenon/support/try.h"
#include "tenon/te/axis.h"
#include "tenon/te/compute.h"
#include "tenon/te/ops/dimensions.h"
#include "tenon/te/ops/elementwise.h"
#include "tenon/te/reduction.h"
#include "tenon/te/scan.h"

namespace tenon::te::ops {
namespace {

// The way from a result's indices to the elements that it reduces.
struct Collapse {
  static absl::StatusOr<Collapse> Of(const Tensor& x, const List<int>& dimensions,
                                     Reduced reduced) {
    const bool keeps = reduced == Reduced::kKept;
    Collapse collapse{x, keeps, std::vector(x.rank(), dimensions.empty())};
    for (const int given : dimensions) {
      const int d = TENON_TRY(DimensionOf(x, given));
      if (collapse.is_reduced[d]) return Refusal("dimension ", d, " is given twice");
      collapse.is_reduced[d] = true;
    }
    for (int d = 0; d < x.rank(); ++d) {
      const Value extent = x.shape()[d];
      if (collapse.is_reduced[d]) collapse.axes.push_back(ReduceAxis(extent, absl::StrCat("k", d)));
      if (!collapse.is_reduced[d] || keeps)
        collapse.shape.push_back(collapse.is_reduced[d] ? 1 : extent);
    }
    return collapse;
  }

  Value Element(const Indices& result) const {
    Indices indices;
    auto kept = result.begin();
    auto axis = axes.begin();
    for (const bool reduced : is_reduced) {
      indices.push_back(reduced ? *axis++ : *kept);
      if (!reduced || keeps) ++kept;
    }
    return x(indices);
  }

  Tensor x;
  bool keeps;
  std::vector<bool> is_reduced;
  Shape shape;
  Axes axes;
};

Tensor Reduce(const Tensor& x, const List<int>& dimensions, Reduced reduced,
              Reduction (*reducer)(const Value&, const Axes&), const std::string& name) {
  return Define(name, {x}, [&]() -> absl::StatusOr<Tensor> {
    const Collapse collapse = TENON_TRY(Collapse::Of(x, dimensions, reduced));
    return Compute(
        collapse.shape,
        [&](const Indices& i) { return reducer(collapse.Element(i), collapse.axes); }, name);
  });
}

Tensor SumAs(DataType dtype, const Collapse& collapse, const std::string& name) {
  return Accumulate(
      collapse.shape, dtype, collapse.axes,
      [&](const Indices& i, DataType wide) { return te::Cast(wide, collapse.Element(i)); }, name);
}

Tensor ArgExtreme(const Tensor& x, int dimension,
                  Reduction (*reducer)(const Value&, const Axis&, DataType),
                  const std::string& name) {
  return Define(name, {x}, [&]() -> absl::StatusOr<Tensor> {
    const Collapse collapse = TENON_TRY(Collapse::Of(x, dimension, Reduced::kDropped));
    return Compute<2>(
        collapse.shape,
        [&](const Indices& i) { return reducer(collapse.Element(i), collapse.axes[0], kInt32); },
        name)[0];
  });
}

Tensor Cumulative(const Tensor& x, int dimension, Value (*combine)(const Value&, const Value&),
                  const std::string& name) {
  return Define(name, {x}, [&]() -> absl::StatusOr<Tensor> {
    const int d = TENON_TRY(DimensionOf(x, dimension));
    const DataType wide = AccumulatorType(x.dtype());
    const Tensor state = Placeholder(x.shape(), wide, name + "_state");
    const Tensor first = Compute(
        With(x.shape(), d, te::Min(x.shape()[d], 1)),
        [&](const Indices& i) { return te::Cast(wide, x(i)); }, name + "_first");
    const Tensor next = Compute(
        x.shape(), [&](const Indices& i) { return combine(state(With(i, d, i[d] - 1)), x(i)); },
        name + "_next");
    if (wide == x.dtype()) return Scan(first, next, state, name, d);
    return ops::Cast(x.dtype(), Scan(first, next, state, name + "_sum", d), name);
  });
}

}  // namespace

Tensor Sum(const Tensor& x, const List<int>& dimensions, Reduced reduced, const std::string& name) {
  return Define(name, {x}, [&]() -> absl::StatusOr<Tensor> {
    return SumAs(x.dtype(), TENON_TRY(Collapse::Of(x, dimensions, reduced)), name);
  });
}

Tensor Mean(const Tensor& x, const List<int>& dimensions, Reduced reduced,
            const std::string& name) {
  return Define(name, {x}, [&]() -> absl::StatusOr<Tensor> {
    TENON_TRY(CheckFloats(x));
    const Collapse collapse = TENON_TRY(Collapse::Of(x, dimensions, reduced));
    Value count = 1;
    for (const Axis& axis : collapse.axes) count = count * Value(axis.range().extent);
    return Apply(
        SumAs(AccumulatorType(x.dtype()), collapse, name + "_sum"),
        [&](const Value& sum) { return te::Cast(x.dtype(), sum / count); }, name);
  });
}

Tensor Product(const Tensor& x, const List<int>& dimensions, Reduced reduced,
               const std::string& name) {
  return Reduce(x, dimensions, reduced, te::Product, name);
}
Tensor ReduceMin(const Tensor& x, const List<int>& dimensions, Reduced reduced,
                 const std::string& name) {
  return Reduce(x, dimensions, reduced, te::ReduceMin, name);
}
Tensor ReduceMax(const Tensor& x, const List<int>& dimensions, Reduced reduced,
                 const std::string& name) {
  return Reduce(x, dimensions, reduced, te::ReduceMax, name);
}
Tensor ArgMin(const Tensor& x, int dimension, const std::string& name) {
  return ArgExtreme(x, dimension, te::ArgMin, name);
}
Tensor ArgMax(const Tensor& x, int dimension, const std::string& name) {
  return ArgExtreme(x, dimension, te::ArgMax, name);
}

Tensor CumulativeSum(const Tensor& x, int dimension, const std::string& name) {
  return Cumulative(x, dimension, operator+, name);
}

Tensor CumulativeProduct(const Tensor& x, int dimension, const std::string& name) {
  return Cumulative(x, dimension, operator*, name);
}

}  // namespace tenon::te::ops
