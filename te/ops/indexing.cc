#include "tenon/te/ops/indexing.h"

#include <cstddef>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/substitute.h"
#include "tenon/ir/build.h"
#include "tenon/ir/data_type.h"
#include "tenon/ir/function.h"
#include "tenon/ir/rewrite.h"
#include "tenon/ir/script/parser.h"
#include "tenon/ir/stmt.h"
#include "tenon/support/lists.h"
#include "tenon/support/try.h"
#include "tenon/te/compute.h"
#include "tenon/te/extern.h"
#include "tenon/te/ops/dimensions.h"
#include "tenon/te/ops/shape.h"
#include "tenon/transforms/normalize/script_complete.h"

namespace tenon::te::ops {
namespace {

// A formula gives each element from its own indices, so what writes to places that data picks is a
// script. These take their tensors as plain matrices, and `$0` is the type of an element.
constexpr std::string_view kScatter = R"(
rows, width, count = T.int64(), T.int64(), T.int64()

@T.prim_func
def scatter(X: T.Buffer((rows, width), "$0"), Places: T.Buffer((count,), "int64"),
            Updates: T.Buffer((count, width), "$0"), Y: T.Buffer((rows, width), "$0")):
    for i, j in T.grid(rows, width):
        Y[i, j] = X[i, j]
    for u, j in T.grid(count, width):
        old, new = Y[Places[u], j], Updates[u, j]
        Y[Places[u], j] = $1
)";

// An insertion sort that keeps only the first k. `$1` says whether `a` comes before `b`.
constexpr std::string_view kTopK = R"(
rows, n = T.int64(), T.int64()

@T.prim_func
def top_k(X: T.Buffer((rows, n), "$0"), k: T.int64, values: T.handle, indices: T.handle):
    Values = T.match_buffer(values, (rows, k), "$0")
    Indices = T.match_buffer(indices, (rows, k), "int64")
    before = lambda a, b: $1
    for i in range(rows):
        for t in range(k):
            Values[i, t] = T.Cast("$0", 0)
            Indices[i, t] = 0
        for j in range(n):
            if k > 0:
                last = T.min(j, k - 1)
                if j < k or before(X[i, j], Values[i, last]):
                    Values[i, last] = X[i, j]
                    Indices[i, last] = j
                    for t in range(last):
                        if before(X[i, j], Values[i, last - t - 1]):
                            Values[i, last - t] = Values[i, last - t - 1]
                            Indices[i, last - t] = Indices[i, last - t - 1]
                            Values[i, last - t - 1] = X[i, j]
                            Indices[i, last - t - 1] = j
)";

constexpr std::string_view kLengths = R"(
n = T.int64()
@T.prim_func
def lengths(X: T.Buffer((n,), "$0"), most: T.int64, Y: T.Buffer((n,), "int32")):
    for i in range(n):
        assert 0 <= X[i] <= T.min(most, 2**31 - 1), ("sequence {} has a length of {}, but its cache and the total length allow 0 to {}", i, X[i], most)
        Y[i] = X[i]
)";

absl::StatusOr<PrimFunc> StageFrom(std::string_view script, DataType dtype,
                                   std::string_view formula, const std::string& name) {
  PrimFunc func =
      TENON_TRY(ParseScript(absl::Substitute(script, dtype.name(), formula), name)).functions[0];
  func.name = name;
  return CompleteScript(func);
}

// `place(u)` is the row of `x`, taken as `rows` of `width`, that update `u` goes to.
absl::StatusOr<Tensor> Scatter(const Tensor& x, const Tensor& updates, const Shape& places,
                               const Value& rows, const Value& width,
                               absl::FunctionRef<Value(const Indices&)> place, Update update,
                               const std::string& name) {
  if (updates.dtype() != x.dtype()) return Refusal(Described(updates), ", but ", Described(x));
  constexpr std::string_view kFormulas[] = {"new", "old + new", "old * new", "T.min(old, new)",
                                            "T.max(old, new)"};
  constexpr std::string_view kLogical[] = {"new", "old or new", "old and new", "old and new",
                                           "old or new"};
  const PrimFunc script = TENON_TRY(StageFrom(
      kScatter, x.dtype(), (x.dtype().is_bool() ? kLogical : kFormulas)[static_cast<int>(update)],
      name + "_rows"));
  const Value count = CountOf(places);
  const Tensor picked =
      Compute(places, [&](const Indices& i) { return place(i); }, name + "_places");
  return Reshape(Extern(script, {Reshape(x, {rows, width}, name + "_old"),
                                 Reshape(picked, {count}, name + "_place_list"),
                                 Reshape(updates, {count, width}, name + "_new")})[0],
                 x.shape(), name);
}

// The position in row-major order, or -1 if an index is outside its own dimension.
Value CheckedPosition(std::span<const Value> shape, const Indices& indices) {
  Value is_inside = true;
  for (size_t d = 0; d < shape.size(); ++d)
    is_inside = is_inside && indices[d] >= 0 && indices[d] < shape[d];
  return te::Select(is_inside, PositionOf(shape, indices), -1);
}

absl::Status CheckSameRank(const Tensor& x, const Tensor& indices) {
  return x.rank() == indices.rank()
             ? absl::OkStatus()
             : Refusal(Described(indices), ", but must have ", x.rank(), " dimension(s)");
}

// How many dimensions of `x` a row of `indices` picks by.
absl::StatusOr<int> DepthOfRows(const Tensor& x, const Tensor& indices, int batch_dimensions) {
  const int64_t depth = indices.rank() > 0 ? AsInt(indices.shape().back().expr()).value_or(-1) : -1;
  if (batch_dimensions < 0 || batch_dimensions >= indices.rank() || depth < 0 ||
      batch_dimensions + depth > x.rank())
    return Refusal(Described(indices), ", whose rows do not pick slices where ", Described(x));
  return depth;
}

Indices PickedBy(const Tensor& indices, const Indices& row, std::span<const Value> extents) {
  Indices picked;
  for (const Value& extent : extents)
    picked.push_back(FromEitherEnd(indices(Joined<Value>(row, {std::ssize(picked)})), extent));
  return picked;
}

}  // namespace

Value FromEitherEnd(const Value& index, const Value& extent) {
  const Value wide = AsIndex(index, "an index");
  return wide + te::Select(wide < 0, AsIndex(extent, "an extent"), 0);
}

Tensor CheckedLengths(const Tensor& lengths, const Value& most, const std::string& name) {
  return Define(name, {lengths}, [&]() -> absl::StatusOr<Tensor> {
    if (!lengths.dtype().is_integer())
      return Refusal(Described(lengths), ", but must hold integers");
    PrimFunc script = TENON_TRY(StageFrom(kLengths, lengths.dtype(), "", name));
    // A failure would otherwise quote the script, which the user has never seen.
    script.body = RewriteEach<Assert>(
        script.body, [](const Assert& check, const Stmt& /*same*/) { return Stmt(check); });
    return Extern(script, lengths, {most})[0];
  });
}

Tensor TakeAlong(const Tensor& x, const Tensor& indices, int dimension, const std::string& name) {
  return Define(name, {x, indices}, [&]() -> absl::StatusOr<Tensor> {
    const int d = TENON_TRY(DimensionOf(x, dimension));
    TENON_TRY(CheckSameRank(x, indices));
    return Compute(
        indices.shape(),
        [&](const Indices& i) { return x(With(i, d, FromEitherEnd(indices(i), x.shape()[d]))); },
        name);
  });
}

Tensor TakeSlices(const Tensor& x, const Tensor& indices, int batch_dimensions,
                  const std::string& name) {
  return Define(name, {x, indices}, [&]() -> absl::StatusOr<Tensor> {
    const int depth = TENON_TRY(DepthOfRows(x, indices, batch_dimensions));
    const Shape extents = x.shape();
    Shape rows = indices.shape();
    rows.pop_back();
    return Compute(
        Joined<Value>(rows, {extents.begin() + batch_dimensions + depth, extents.end()}),
        [&](const Indices& i) {
          const auto slice = i.begin() + rows.size();
          const Indices picked = PickedBy(indices, {i.begin(), slice},
                                          std::span(extents).subspan(batch_dimensions, depth));
          return x(Joined<Value>(Joined<Value>({i.begin(), i.begin() + batch_dimensions}, picked),
                                 {slice, i.end()}));
        },
        name);
  });
}

Tensor PutAlong(const Tensor& x, const Tensor& indices, const Tensor& updates, int dimension,
                Update update, const std::string& name) {
  return Define(name, {x, indices, updates}, [&]() -> absl::StatusOr<Tensor> {
    const int d = TENON_TRY(DimensionOf(x, dimension));
    TENON_TRY(CheckSameRank(x, indices));
    if (!absl::c_equal(indices.shape(), updates.shape(), IsSame))
      return Refusal(Described(updates), ", but ", Described(indices));
    const Shape extents = x.shape();
    const auto place = [&](const Indices& i) {
      return CheckedPosition(extents, With(i, d, FromEitherEnd(indices(i), extents[d])));
    };
    return Scatter(x, updates, indices.shape(), CountOf(extents), 1, place, update, name);
  });
}

Tensor PutSlices(const Tensor& x, const Tensor& indices, const Tensor& updates, Update update,
                 const std::string& name) {
  return Define(name, {x, indices, updates}, [&]() -> absl::StatusOr<Tensor> {
    const Shape extents = x.shape();
    const std::span<const Value> picked =
        std::span(extents).first(TENON_TRY(DepthOfRows(x, indices, 0)));
    const Shape slice(extents.begin() + picked.size(), extents.end());
    Shape rows = indices.shape();
    rows.pop_back();
    if (!absl::c_equal(Joined(rows, slice), updates.shape(), IsSame))
      return Refusal(Described(updates), ", which is not one slice for each row of the indices");
    const auto place = [&](const Indices& i) {
      return CheckedPosition(picked, PickedBy(indices, i, picked));
    };
    return Scatter(x, updates, rows, CountOf(picked), CountOf(slice), place, update, name);
  });
}

Ranked TopK(const Tensor& x, const Value& k, int dimension, Order order, const std::string& name) {
  Tensor indices;
  const Tensor values = Define(name, {x}, [&]() -> absl::StatusOr<Tensor> {
    const int d = TENON_TRY(DimensionOf(x, dimension));
    if (AsInt((x.shape()[d] - k).expr()).value_or(0) < 0)
      return Refusal(Described(x), ", which has fewer elements than are asked for");
    std::vector<int> swapped(x.rank());
    absl::c_iota(swapped, 0);
    std::swap(swapped[d], swapped.back());
    const Tensor by_rows = Transpose(x, swapped, name + "_last");
    Shape shape = by_rows.shape();
    const Value length = std::exchange(shape.back(), k);
    const Tensor rows = Reshape(
        by_rows, {CountOf(std::span(shape).first(shape.size() - 1)), length}, name + "_rows");
    const std::string_view before = order == Order::kLargestFirst ? "a > b or (a != a and b == b)"
                                                                  : "b > a or (b != b and a == a)";
    const Items<Tensor> ranked =
        Extern(TENON_TRY(StageFrom(kTopK, x.dtype(), before, name + "_sorted")), rows, {k});
    indices =
        Transpose(Reshape(ranked[1], shape, name + "_index_rows"), swapped, name + "_indices");
    return Transpose(Reshape(ranked[0], shape, name + "_value_rows"), swapped, name);
  });
  return {values, values.status().ok() ? indices : values};
}

}  // namespace tenon::te::ops
