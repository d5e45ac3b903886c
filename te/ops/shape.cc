#include "tenon/te/ops/shape.h"

#include <cmath>
#include <cstdlib>
#include <iterator>
#include <optional>
#include <span>
#include <tuple>
#include <utility>

#include "absl/algorithm/container.h"
#include "absl/status/statusor.h"
#include "tenon/ir/build.h"
#include "tenon/ir/data_type.h"
#include "tenon/ir/expr.h"
#include "tenon/ir/operation.h"
#include "tenon/support/diagnostic.h"
#include "tenon/support/try.h"
#include "tenon/te/compute.h"
#include "tenon/te/operation.h"
#include "tenon/te/ops/dimensions.h"

namespace tenon::te::ops {
namespace {

// A product, as its constant and its other factors.
struct Factored {
  explicit Factored(std::span<const Value> extents) {
    for (const Value& extent : extents) Add(extent.As(kInt64));
  }

  void Add(const Expr& factor) {
    if (const Binary* product = AsBinary(factor, BinaryOp::kMul)) {
      Add(product->a);
      Add(product->b);
    } else if (AsInt(factor)) {
      constant = constant * factor;
    } else {
      others.push_back(factor);
    }
  }

  // Null unless the division is known to be exact.
  std::optional<Value> DividedBy(const Factored& divisor) const {
    if (IsInt(divisor.constant, 0) || !IsInt(FloorMod(constant, divisor.constant), 0))
      return std::nullopt;
    std::vector<Expr> rest = others;
    for (const Expr& factor : divisor.others) {
      const auto found =
          absl::c_find_if(rest, [&](const Expr& each) { return AreEqual(each, factor); });
      if (found == rest.end()) return std::nullopt;
      rest.erase(found);
    }
    Expr quotient = FloorDiv(constant, divisor.constant);
    for (const Expr& factor : rest) quotient = factor * quotient;
    return Value(quotient);
  }

  Expr constant = Index(1);
  std::vector<Expr> others;
};

bool HaveSameSize(std::span<const Value> a, std::span<const Value> b) {
  const Factored x(a);
  const Factored y(b);
  const std::optional<Value> quotient = x.DividedBy(y);
  return quotient ? IsSame(*quotient, 1) : IsInt(x.constant, 0) && IsInt(y.constant, 0);
}

// The indices into the shape `from` of the element at `indices` in the shape `to`. It matches the
// shortest runs of dimensions that are of equal size, so that an index takes few divisions.
Indices Unravelled(std::span<const Value> from, std::span<const Value> to,
                   std::span<const Value> indices) {
  size_t taken = from.size();
  size_t given = to.size();
  for (size_t i = 1; i < taken; ++i) {
    for (size_t j = 0; j <= to.size() && i < taken; ++j) {
      if (HaveSameSize(from.first(i), to.first(j)) && HaveSameSize(from.subspan(i), to.subspan(j)))
        std::tie(taken, given) = std::pair(i, j);
    }
  }
  Indices result = IndicesOf(from.first(taken), PositionOf(to.first(given), indices));
  if (taken < from.size())
    absl::c_copy(Unravelled(from.subspan(taken), to.subspan(given), indices.subspan(given)),
                 std::back_inserter(result));
  return result;
}

// It halves the list, so that the formula stays shallow however many parts there are.
Value ElementOfParts(std::span<const Tensor> parts, std::span<const Value> starts, int d,
                     const Indices& i) {
  if (parts.size() == 1) return parts[0](With(i, d, i[d] - starts[0]));
  const size_t half = parts.size() / 2;
  return te::IfThenElse(i[d] < starts[half], ElementOfParts(parts.first(half), starts, d, i),
                        ElementOfParts(parts.subspan(half), starts.subspan(half), d, i));
}

}  // namespace

Tensor Transpose(const Tensor& x, const std::vector<int>& order, const std::string& name) {
  return Define(name, {x}, [&]() -> absl::StatusOr<Tensor> {
    if (!order.empty() && order.size() != x.rank())
      return Refusal(Described(x), ", but the order has ", order.size(), " dimension(s)");
    std::vector<int> sources;
    Shape shape;
    for (int d = 0; d < x.rank(); ++d) {
      const int source = TENON_TRY(DimensionOf(x, order.empty() ? -1 - d : order[d]));
      if (absl::c_linear_search(sources, source))
        return Refusal("dimension ", source, " is given twice");
      shape.push_back(x.shape()[sources.emplace_back(source)]);
    }
    return Compute(
        shape,
        [&](const Indices& i) {
          Indices own(i.size());
          for (size_t d = 0; d < i.size(); ++d) own[sources[d]] = i[d];
          return x(own);
        },
        name);
  });
}

Tensor Reshape(const Tensor& x, const Shape& shape, const std::string& name) {
  return Define(name, {x}, [&]() -> absl::StatusOr<Tensor> {
    const Shape from = x.shape();
    Shape full = shape;
    const auto open = absl::c_find_if(full, [](const Value& extent) { return IsSame(extent, -1); });
    if (open != full.end()) *open = 1;
    TENON_TRY(ExtentsOf(full));
    if (open != full.end()) *open = Factored(from).DividedBy(Factored(full)).value_or(1);
    if (!HaveSameSize(from, full))
      return Refusal(Described(x),
                     ", which is not known to have as many elements as the new shape");
    return Compute(full, [&](const Indices& i) { return x(Unravelled(from, full, i)); }, name);
  });
}

Tensor BroadcastTo(const Tensor& x, const Shape& shape, const std::string& name) {
  return Define(name, {x}, [&]() -> absl::StatusOr<Tensor> {
    TENON_TRY(ExtentsOf(shape));
    if (!absl::c_equal(TENON_TRY(BroadcastShape({x.shape(), shape})), shape, IsSame))
      return Refusal(Described(x), ", which is larger than the new shape");
    return Compute(
        shape, [&](const Indices& i) { return x(BroadcastIndices(x.shape(), i)); }, name);
  });
}

Tensor Concatenate(const Tensors& parts, int dimension, const std::string& name) {
  return Define(name, parts, [&]() -> absl::StatusOr<Tensor> {
    if (parts.empty()) return Refusal("it needs a tensor");
    const int d = TENON_TRY(DimensionOf(parts[0], dimension));
    Values starts = {0};
    for (const Tensor& part : parts) {
      if (part.dtype() != parts[0].dtype() || part.rank() != parts[0].rank() ||
          !absl::c_equal(With(part.shape(), d, 0), With(parts[0].shape(), d, 0), IsSame))
        return Refusal(Described(part), " and ", Described(parts[0]),
                       ", but they may differ only in dimension ", d);
      starts.push_back(starts.back() + part.shape()[d]);
    }
    return Compute(
        With(parts[0].shape(), d, starts.back()),
        [&](const Indices& i) { return ElementOfParts(parts, starts, d, i); }, name);
  });
}

Tensor Slice(const Tensor& x, int dimension, const Value& begin, const Value& end, int64_t step,
             const std::string& name) {
  return Define(name, {x}, [&]() -> absl::StatusOr<Tensor> {
    const int d = TENON_TRY(DimensionOf(x, dimension));
    if (step == 0 || step < -kMaxSize || step > kMaxSize)
      return Refusal("its step must be from 1 to 2^40, or the negative of that");
    const Value first = AsIndex(begin, "its start");
    const Value distance = (AsIndex(end, "its end") - first) * (step > 0 ? 1 : -1);
    const Value count = (distance + (std::abs(step) - 1)) / std::abs(step);
    return Compute(
        With(x.shape(), d, NotNegative(count, x)),
        [&](const Indices& i) { return x(With(i, d, first + i[d] * step)); }, name);
  });
}

Tensor Tile(const Tensor& x, const Shape& times, const std::string& name) {
  return Define(name, {x}, [&]() -> absl::StatusOr<Tensor> {
    if (times.size() != x.rank())
      return Refusal(Described(x), ", and needs a count for each dimension");
    TENON_TRY(ExtentsOf(times));
    Shape shape = x.shape();
    for (int d = 0; d < x.rank(); ++d) shape[d] = shape[d] * times[d];
    const auto element = [&](Indices i) {
      for (int d = 0; d < x.rank(); ++d) i[d] = IsSame(times[d], 1) ? i[d] : i[d] % x.shape()[d];
      return x(i);
    };
    return Compute(shape, [&](const Indices& i) { return element(i); }, name);
  });
}

Tensor Extend(const Tensor& x, const Shape& before, const Shape& after, Edge edge,
              const std::string& name) {
  return Define(name, {x}, [&]() -> absl::StatusOr<Tensor> {
    const Tensor padded = Pad(x, before, after, 0, name);
    TENON_TRY(padded.status());
    const auto inside = [&](const Value& index, const Value& extent) {
      const Value period = te::Max(2 * extent - 2, 1);
      const Value moved = edge == Edge::kReflected
                              ? te::Min(index % period, period - index % period)
                          : edge == Edge::kWrapped ? index % extent
                                                   : index;
      return te::Max(te::Min(moved, extent - 1), 0);
    };
    return Compute(
        padded.shape(),
        [&](const Indices& i) {
          Indices own = i;
          for (int d = 0; d < x.rank(); ++d) {
            if (!IsSame(before[d], 0) || !IsSame(after[d], 0))
              own[d] = inside(i[d] - before[d], x.shape()[d]);
          }
          return x(own);
        },
        name);
  });
}

Tensor Pad(const Tensor& x, const Shape& before, const Shape& after, const Value& fill,
           const std::string& name) {
  return Define(name, {x}, [&]() -> absl::StatusOr<Tensor> {
    if (before.size() != x.rank() || after.size() != x.rank())
      return Refusal(Described(x), ", and needs two widths for each dimension");
    TENON_TRY(ExtentsOf(before));
    TENON_TRY(ExtentsOf(after));
    Shape shape = x.shape();
    for (int d = 0; d < x.rank(); ++d) shape[d] = shape[d] + before[d] + after[d];
    return Compute(
        shape,
        [&](const Indices& i) {
          Indices own = i;
          Value is_inside = true;
          for (int d = 0; d < x.rank(); ++d) {
            own[d] = i[d] - before[d];
            if (!IsSame(before[d], 0)) is_inside = is_inside && own[d] >= 0;
            if (!IsSame(after[d], 0)) is_inside = is_inside && own[d] < x.shape()[d];
          }
          return te::IfThenElse(is_inside, x(own), fill.Fitted(x.dtype()));
        },
        name);
  });
}

Tensor Take(const Tensor& x, const Tensor& indices, int dimension, const std::string& name) {
  return Define(name, {x, indices}, [&]() -> absl::StatusOr<Tensor> {
    const int d = TENON_TRY(DimensionOf(x, dimension));
    const Shape picks = indices.shape();
    Shape shape = x.shape();
    shape.insert(shape.erase(shape.begin() + d), picks.begin(), picks.end());
    return Compute(
        shape,
        [&](const Indices& i) {
          Indices own = i;
          const auto first = own.begin() + d;
          const Value picked = indices(Indices(first, first + picks.size()));
          own.insert(own.erase(first, first + picks.size()), picked);
          return x(own);
        },
        name);
  });
}

}  // namespace tenon::te::ops
