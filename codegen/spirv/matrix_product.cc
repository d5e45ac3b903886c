#include "tenon/codegen/spirv/matrix_product.h"

#include <algorithm>
#include <array>
#include <cstdint>
#include <numeric>
#include <optional>
#include <span>
#include <tuple>
#include <utility>
#include <vector>

#include "tenon/analysis/arith/affine_form.h"
#include "tenon/analysis/arith/analyzer.h"
#include "tenon/analysis/dependence/divergence.h"
#include "tenon/analysis/reductions/reduction.h"
#include "tenon/ir/build.h"
#include "tenon/ir/visit.h"

namespace tenon::spirv_backend {
namespace {

constexpr int64_t kAlignmentBytes = 16;
// More accumulators than this would not stay in a subgroup's registers.
constexpr int64_t kMaxFragments = 64;

// The element, if `factor` is one of shared memory, widened.
const BufferLoad* ElementIn(const Expr& factor) {
  const auto* cast = factor.As<Cast>();
  const auto* load = cast != nullptr ? cast->value.As<BufferLoad>() : nullptr;
  return load != nullptr && !load->mask ? load : nullptr;
}

// `rows` x `columns` elements are loaded at a time, and `other` must not move it.
std::optional<MatrixProduct::Tile> TileAt(const Buffer& buffer, const std::vector<Expr>& indices,
                                          const std::array<const For*, 3>& loops, int64_t rows,
                                          int64_t columns) {
  const auto [down, across, other] = loops;
  if (!IsShared(buffer) || buffer->scope == kSubgroupScope || indices.size() != 1 ||
      !IsPure(indices[0]) || Mentions(indices[0], other->var))
    return std::nullopt;
  AffineForm start = Analyzer().WrappingFormOf(indices[0]);
  MatrixProduct::Tile tile{buffer, Expr(), start.CoefficientOf(down->var),
                           start.CoefficientOf(across->var)};
  start.Add(AffineForm(down->var), -tile.row_step).Add(AffineForm(across->var), -tile.column_step);
  if (!start.valid() || std::min(tile.row_step, tile.column_step) != 1) return std::nullopt;
  tile.start = start.ToExpr(indices[0].type());
  const int64_t stride = std::max(tile.row_step, tile.column_step);
  const auto [adjacent, length] =
      tile.column_step == 1 ? std::pair(columns, across) : std::pair(rows, down);
  // Shared memory may be made of vectors of four.
  const int64_t alignment =
      std::max<int64_t>(std::min(adjacent, kAlignmentBytes / buffer->dtype.bytes()), 4);
  const bool is_aligned =
      std::gcd(std::gcd(start.Gcd(), start.constant()), std::gcd(stride, adjacent)) % alignment ==
      0;
  return is_aligned && stride >= AsInt(length->extent) &&
                 !MentionsAny(tile.start, {down->var, across->var})
             ? std::optional(tile)
             : std::nullopt;
}

bool IsFirstThread(const Expr& condition, const Var& thread) {
  const auto* test = condition.As<Binary>();
  return test != nullptr && test->a == thread &&
         ((test->op == BinaryOp::kEq && IsInt(test->b, 0)) ||
          (test->op == BinaryOp::kLt && IsInt(test->b, 1)));
}

// Gives each subgroup as square a part as it can, which loads least.
bool ShareOut(MatrixProduct& product, int64_t rows, int64_t columns, int64_t subgroups) {
  product.rows = product.columns = kMaxFragments;
  for (int64_t across = 1; across <= subgroups; ++across) {
    const int64_t down = subgroups / across;
    if (down * across == subgroups && rows % down == 0 && columns % across == 0 &&
        rows / down + columns / across < product.rows + product.columns)
      std::tie(product.rows, product.columns, product.subgroups_across) =
          std::tuple(rows / down, columns / across, across);
  }
  return product.rows * product.columns <= kMaxFragments;
}

}  // namespace

std::optional<MatrixProduct> MatrixProduct::Match(std::span<const Stmt> stmts, size_t index,
                                                  const Launch& launch, const GpuDescription& gpu) {
  // The barrier shows that all threads come here, and lets them see the tiles.
  if (index == 0 || !IsBarrier(stmts[index - 1]) || launch.threads.size() != 1 ||
      !IsInt(launch.threads[0]->min, 0))
    return std::nullopt;
  std::array<const For*, 3> loops{};
  Stmt body = stmts[index];
  for (const For*& loop : loops) {
    loop = body.As<For>();
    if (loop == nullptr || !IsInt(loop->min, 0) || AsInt(loop->extent).value_or(0) < 1)
      return std::nullopt;
    body = loop->body;
  }
  const auto* branch = body.As<If>();
  if (branch == nullptr || branch->else_body ||
      !IsFirstThread(branch->condition, launch.threads[0]->var))
    return std::nullopt;
  const auto* store = branch->then_body.As<BufferStore>();
  const std::optional<Reduction> sum =
      store != nullptr && !store->mask ? MatchReduction(*store) : std::nullopt;
  const Binary* product =
      sum && sum->op == BinaryOp::kAdd ? AsBinary(sum->operand, BinaryOp::kMul) : nullptr;
  const BufferLoad* a = product != nullptr ? ElementIn(product->a) : nullptr;
  const BufferLoad* b = product != nullptr ? ElementIn(product->b) : nullptr;
  if (a == nullptr || b == nullptr || a->buffer->dtype != b->buffer->dtype ||
      a->indices.size() != 1)
    return std::nullopt;
  const MatrixShape* shape = gpu.MatrixFor(a->buffer->dtype);
  if (shape == nullptr || store->value.type() != (shape->operand.is_float() ? kFloat32 : kInt32))
    return std::nullopt;
  const auto [i, j, k] = loops;
  if (!Mentions(a->indices[0], i->var)) std::swap(a, b);
  const auto of_sum = TileAt(store->buffer, store->indices, {i, j, k}, shape->m, shape->n);
  const auto of_a = TileAt(a->buffer, a->indices, {i, k, j}, shape->m, shape->k);
  const auto of_b = TileAt(b->buffer, b->indices, {k, j, i}, shape->k, shape->n);
  const auto extent = [](const For* loop) { return AsInt(loop->extent).value_or(0); };
  const int64_t threads = extent(launch.threads[0]);
  if (!of_sum || !of_a || !of_b || extent(i) % shape->m != 0 || extent(j) % shape->n != 0 ||
      extent(k) % shape->k != 0 || threads < 1 || threads % gpu.subgroup_size != 0)
    return std::nullopt;
  // All threads must agree on where the tiles are.
  const Divergence divergence(InsideLoops(launch.loops(), launch.body));
  for (const Tile& tile : {*of_sum, *of_a, *of_b}) {
    if ((divergence.Of(tile.start) & divergence.AxisOfLoop(launch.threads[0]->var)) != 0)
      return std::nullopt;
  }
  MatrixProduct found{*of_sum, *of_a, *of_b, *shape};
  found.steps = extent(k) / shape->k;
  return ShareOut(found, extent(i) / shape->m, extent(j) / shape->n, threads / gpu.subgroup_size)
             ? std::optional(found)
             : std::nullopt;
}

bool HasMatrixProduct(const PrimFunc& kernel, const GpuDescription& gpu, bool strict_fp) {
  const Launch launch = Launch::Of(kernel.body);
  bool found = false;
  ForEach<Sequence>(kernel.body, [&](const Sequence& sequence) {
    for (size_t n = 0; n < sequence.stmts.size(); ++n)
      found |= MatrixProduct::Match(sequence.stmts, n, launch, gpu).has_value();
  });
  return found && !strict_fp;
}

}  // namespace tenon::spirv_backend
