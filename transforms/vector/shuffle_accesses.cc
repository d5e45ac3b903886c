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
#include "tenon/ir/equality.h"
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

// Which of `first`'s channels an access is of: its offset, if that is less than their stride.
std::optional<int64_t> ChannelOf(const Expr& index, const Ramp& first) {
  const auto* ramp = index.As<Ramp>();
  const std::optional<int64_t> offset =
      ramp != nullptr && ramp->lanes == first.lanes && StructurallyEqual(ramp->stride, first.stride)
          ? Distance(first.base, ramp->base)
          : std::nullopt;
  return offset && *offset >= 0 && offset < AsInt(first.stride) ? offset : std::nullopt;
}

// If the first few statements are lets and the stores of all channels of a contiguous range: the
// same with just one store, and their number. Otherwise the first statement and 1.
std::pair<Stmt, int> Interleaved(std::span<const Stmt> stmts) {
  const auto* first = stmts[0].As<BufferStore>();
  const auto* ramp = first != nullptr ? first->indices[0].As<Ramp>() : nullptr;
  const int step = ramp != nullptr && IsDenseStep(ramp->stride) ? *AsInt(ramp->stride) : 0;
  std::vector<Expr> values;
  std::vector<Stmt> lets;
  const auto reads_earlier_store = [&](const BufferLoad& load) {
    return load.buffer->data == first->buffer->data && !values.empty() &&
           (load.buffer != first->buffer ||
            ChannelOf(load.indices[0], *ramp).value_or(0) < std::ssize(values));
  };
  for (const Stmt& stmt : step >= 2 ? stmts : stmts.first(0)) {
    const auto* store = stmt.As<BufferStore>();
    if (store != nullptr ? !IsPlainVectorAccess(*store) || store->buffer != first->buffer ||
                               ChannelOf(store->indices[0], *ramp) != std::ssize(values)
                         : !stmt.As<LetStmt>())
      break;
    if (Contains<BufferLoad>(stmt, reads_earlier_store) || Contains<FlatLoad>(stmt) ||
        Contains<Call>(stmt, [](const Call& call) { return !IsPure(call.callee); }))
      break;
    lets.push_back(
        store != nullptr
            ? Stmt(LetStmt{Var("channel", store->value.type()), store->value}, stmt.span())
            : stmt);
    if (store != nullptr) values.push_back(lets.back().As<LetStmt>()->var);
    if (std::ssize(values) < step) continue;
    const int lanes = step * ramp->lanes;
    const Expr value =
        PickLanes(values, lanes, [&](int lane) { return lane % step * ramp->lanes + lane / step; });
    const Expr index(Ramp{ramp->base, IntConstant(ramp->base.type(), 1), lanes});
    return {Seq({Seq(lets), Stmt(BufferStore{first->buffer, {index}, value}, stmts[0].span())}),
            lets.size()};
  }
  return {stmts[0], 1};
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
      ShareLoads(RewriteEach<Sequence>(func.body, InterleaveStores)), LoadDensely));
}

}  // namespace tenon
