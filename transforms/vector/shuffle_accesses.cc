#include "tenon/transforms/vector/shuffle_accesses.h"

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "tenon/ir/build.h"
#include "tenon/ir/effects.h"
#include "tenon/ir/expr.h"
#include "tenon/ir/operation.h"
#include "tenon/ir/rewrite.h"
#include "tenon/ir/stmt.h"
#include "tenon/ir/visit.h"
#include "tenon/transforms/vector/lanes.h"
#include "tenon/transforms/vector/share_loads.h"

namespace tenon {
namespace {

Expr LoadDensely(const BufferLoad& load, const Expr& expr) {
  const Expr& index = load.indices[0];
  const auto* ramp = index.As<Ramp>();
  if (!IsVectorAccess(load) || index.As<Broadcast>() || (load.mask && ramp == nullptr) ||
      (ramp != nullptr && (IsInt(ramp->stride, 1) || !IsDenseStep(ramp->stride))))
    return expr;
  const std::optional<LaneOffsets> lanes = LaneOffsets::Of(index);
  if (!lanes) return expr;
  const int count = lanes->offsets.size();
  const int64_t low = *absl::c_min_element(lanes->offsets);
  const int64_t span = *absl::c_max_element(lanes->offsets) - low + 1;
  if (span > int64_t{core::kMaxDenseStep} * count ||
      (load.mask && (span < count || !IsPure(load.mask))))
    return expr;
  const int width = std::bit_floor<uint64_t>(std::min<int64_t>(span, count));
  // The last piece overlaps the one before, so as to end with the last element.
  const auto start_of = [&](int64_t piece) { return std::min(piece * width, span - width); };
  std::vector<Expr> pieces((span + width - 1) / width);
  for (size_t n = 0; n < pieces.size(); ++n) {
    pieces[n] = LoadAdjacent(load.buffer, lanes->first + (low + start_of(n)), width);
    if (!load.mask) continue;
    // Each piece reads only the elements that an active lane wants.
    BufferLoad piece = *pieces[n].As<BufferLoad>();
    piece.mask =
        PickLanes({load.mask, BroadcastTo(count, BoolConstant(false))}, width, [&](int element) {
          return static_cast<int>(absl::c_find(lanes->offsets, low + start_of(n) + element) -
                                  lanes->offsets.begin());
        });
    pieces[n] = Expr(piece, expr.span());
  }
  return PickLanes(pieces, count, [&](int lane) {
    const int64_t offset = lanes->offsets[lane] - low;
    return static_cast<int>(offset / width * width + offset - start_of(offset / width));
  });
}

// If the first few statements together fill a contiguous range, one store for them and their
// number. Otherwise the first statement and 1.
std::pair<Stmt, int> Interleaved(std::span<const Stmt> stmts) {
  const auto* first = stmts[0].As<BufferStore>();
  const auto* ramp = first != nullptr ? first->indices[0].As<Ramp>() : nullptr;
  const int step = ramp != nullptr && IsDenseStep(ramp->stride) ? *AsInt(ramp->stride) : 0;
  if (step < 2 || step > stmts.size()) return {stmts[0], 1};
  std::vector<Expr> values;
  for (const Stmt& stmt : stmts.first(step)) {
    const auto* store = stmt.As<BufferStore>();
    const auto* own =
        store != nullptr && IsPlainVectorAccess(*store) ? store->indices[0].As<Ramp>() : nullptr;
    if (own == nullptr || store->buffer != first->buffer || own->lanes != ramp->lanes ||
        !IsInt(own->stride, step) || Distance(ramp->base, own->base) != std::ssize(values) ||
        EffectsOf(store->value).reads.contains(first->buffer->data))
      return {stmts[0], 1};
    values.push_back(store->value);
  }
  const int lanes = step * ramp->lanes;
  const Expr value =
      PickLanes(values, lanes, [&](int lane) { return lane % step * ramp->lanes + lane / step; });
  const Expr index(Ramp{ramp->base, IntConstant(ramp->base.type(), 1), lanes});
  return {Stmt(BufferStore{first->buffer, {index}, value}, stmts[0].span()), step};
}

Stmt InterleaveStores(const Sequence& sequence, const Stmt& /*stmt*/) {
  std::vector<Stmt> stmts;
  for (std::span<const Stmt> rest = sequence.stmts; !rest.empty();) {
    const auto [stmt, count] = Interleaved(rest);
    stmts.push_back(stmt);
    rest = rest.subspan(count);
  }
  return Seq(stmts);
}

}  // namespace

PrimFunc ShuffleAccesses(const PrimFunc& func) {
  return func.WithBody(RewriteEach<BufferLoad>(
      RewriteEach<Sequence>(ShareLoads(func.body), InterleaveStores), LoadDensely));
}

}  // namespace tenon
