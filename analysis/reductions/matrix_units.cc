#include "tenon/analysis/reductions/matrix_units.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "absl/strings/str_cat.h"
#include "tenon/analysis/arith/affine_form.h"
#include "tenon/analysis/arith/analyzer.h"
#include "tenon/ir/build.h"
#include "tenon/ir/data_type.h"
#include "tenon/ir/dot_product.h"
#include "tenon/ir/span.h"
#include "tenon/ir/threads.h"
#include "tenon/ir/visit.h"

namespace tenon {
namespace {

constexpr int64_t kAlignmentBytes = 16;
// More accumulators than this would not stay in a subgroup's registers.
constexpr int64_t kMaxFragments = 64;

// Whether a subgroup can load fragments of `rows` x `columns` from a tile of `height` x `width`.
bool IsLoadable(const MatrixTile& tile, int64_t rows, int64_t columns, int64_t height,
                int64_t width) {
  const int64_t stride = std::max(tile.row_step, tile.column_step);
  const auto [adjacent, length] =
      tile.column_step == 1 ? std::pair(columns, width) : std::pair(rows, height);
  // Shared memory may be made of vectors of four.
  const int64_t alignment =
      std::max<int64_t>(std::min(adjacent, kAlignmentBytes / tile.buffer->dtype.bytes()), 4);
  const AffineForm start = Analyzer().WrappingFormOf(tile.start);
  return IsShared(tile.buffer) && tile.buffer->scope != kSubgroupScope && start.valid() &&
         std::min(tile.row_step, tile.column_step) == 1 && stride >= length &&
         std::gcd(std::gcd(start.Gcd(), start.constant()), std::gcd(stride, adjacent)) %
                 alignment ==
             0;
}

}  // namespace

std::optional<MatrixTile> TileAt(const Buffer& buffer, const Expr& index, const Var& down,
                                 const Var& across) {
  if (!IsPure(index) || buffer->dtype.is_vector() || buffer->shape.size() != 1) return std::nullopt;
  AffineForm start = Analyzer().WrappingFormOf(index);
  MatrixTile tile{buffer, Expr(), start.CoefficientOf(down), start.CoefficientOf(across)};
  start.Add(AffineForm(down), -tile.row_step).Add(AffineForm(across), -tile.column_step);
  if (!start.valid()) return std::nullopt;
  tile.start = start.ToExpr(index.type());
  return MentionsAny(tile.start, {down, across}) ? std::nullopt : std::optional(tile);
}

bool FitsAmx(const MatrixProduct& product) {
  const auto is_whole = [](int64_t side) {
    return side == ByteProducts::kTileSide || side == int64_t{2} * ByteProducts::kTileSide;
  };
  const auto is_bytes = [&](const MatrixTile& tile) {
    return (tile.buffer->dtype == kInt8 || tile.buffer->dtype == kUInt8) && tile.column_step == 4 &&
           tile.buffer->data != product.sum.buffer->data;
  };
  return is_whole(product.rows) && is_whole(product.columns) && product.group == 4 &&
         is_bytes(product.a) && is_bytes(product.b) && product.sum.buffer->dtype == kInt32 &&
         product.sum.column_step == 1 && product.sum.row_step >= product.columns &&
         !product.condition;
}

absl::StatusOr<SubgroupPlan> SubgroupPlan::For(const MatrixProduct& product, int64_t threads,
                                               const GpuDescription& gpu) {
  const DataType operand = product.a.buffer->dtype;
  const MatrixShape* shape = gpu.MatrixFor(operand);
  if (shape == nullptr || product.b.buffer->dtype != operand || product.group != 1 ||
      product.sum.buffer->dtype != (operand.is_float() ? kFloat32 : kInt32))
    return ErrorAt({}, "the device has no cooperative matrices of its types");
  const auto& [type, m, n, k] = *shape;
  const int64_t depth = AsInt(product.depth).value_or(0);
  if (product.rows % m != 0 || product.columns % n != 0 || depth < 1 || depth % k != 0)
    return ErrorAt({}, absl::StrCat("its sizes are not multiples of ", m, " x ", n, " x ", k));
  if (!IsLoadable(product.sum, m, n, product.rows, product.columns) ||
      !IsLoadable(product.a, m, k, product.rows, depth) ||
      !IsLoadable(product.b, k, n, depth, product.columns))
    return ErrorAt({}, "its tiles are not all in shared memory, with contiguous and aligned rows");
  // Each subgroup gets as square a part as can be, which loads least.
  SubgroupPlan best{*shape, kMaxFragments, kMaxFragments, depth / k};
  const int64_t subgroups = threads % gpu.subgroup_size == 0 ? threads / gpu.subgroup_size : 0;
  const int64_t rows = product.rows / m;
  const int64_t columns = product.columns / n;
  for (int64_t across = 1; across <= std::min(subgroups, columns); ++across) {
    const int64_t down = subgroups / across;
    if (down * across == subgroups && rows % down == 0 && columns % across == 0 &&
        rows / down + columns / across < best.rows + best.columns)
      best = {*shape, rows / down, columns / across, depth / k, across};
  }
  if (best.rows * best.columns <= kMaxFragments) return best;
  return ErrorAt({}, "it does not divide among whole subgroups, in parts that fit their registers");
}

}  // namespace tenon
