#include "tenon/transforms/vector/shuffle_accesses.h"

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/container/flat_hash_map.h"
#include "absl/functional/function_ref.h"
#include "tenon/analysis/cost/core.h"
#include "tenon/ir/build.h"
#include "tenon/ir/effects.h"
#include "tenon/ir/equality.h"
#include "tenon/ir/expr.h"
#include "tenon/ir/operation.h"
#include "tenon/ir/rewrite.h"
#include "tenon/ir/stmt.h"
#include "tenon/ir/visit.h"
#include "tenon/transforms/vector/lanes.h"

namespace tenon {
namespace {

constexpr int kMaxLanes = 64;
// Shuffles that stay within this many bytes of a register are the cheapest.
constexpr int kSectionBytes = 16;

template <class Node>
bool IsVectorAccess(const Node& access) {
  const int lanes = access.indices[0].type().lanes;
  return !access.buffer->dtype.is_vector() && lanes > 1 && lanes <= kMaxLanes;
}

template <class Node>
bool IsPlainVectorAccess(const Node& access) {
  return !access.mask && IsVectorAccess(access);
}

bool IsDenseStep(const Expr& stride) {
  const std::optional<int64_t> step = AsInt(stride);
  return step && *step >= -core::kMaxDenseStep && *step <= core::kMaxDenseStep;
}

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

// The loads of a run of stores that go down neighbouring columns, by their offset from the first.
struct Columns {
  Buffer buffer;
  Ramp first;
  std::map<int64_t, std::vector<Expr>> loads;
};

// Groups the strided loads that `expr` is sure to do: those with a dense stride, or the others.
void FindColumns(const Expr& expr, bool are_dense, std::vector<Columns>& groups) {
  if (const auto* cast = expr.As<Cast>()) return FindColumns(cast->value, are_dense, groups);
  if (const auto* binary = expr.As<Binary>(); binary != nullptr && !IsLogical(binary->op)) {
    FindColumns(binary->a, are_dense, groups);
    return FindColumns(binary->b, are_dense, groups);
  }
  if (const auto* call = expr.As<Call>();
      call != nullptr && call->callee != Intrinsic::kIfThenElse) {
    for (const Expr& arg : call->args) FindColumns(arg, are_dense, groups);
  }
  const auto* load = expr.As<BufferLoad>();
  const auto* ramp =
      load != nullptr && IsPlainVectorAccess(*load) ? load->indices[0].As<Ramp>() : nullptr;
  if (ramp == nullptr || IsDenseStep(ramp->stride) != are_dense || !IsPure(load->indices[0]))
    return;
  for (Columns& group : groups) {
    if (group.buffer != load->buffer || group.first.lanes != ramp->lanes ||
        !StructurallyEqual(group.first.stride, ramp->stride))
      continue;
    if (const std::optional<int64_t> offset = Distance(group.first.base, ramp->base))
      return group.loads[*offset].push_back(expr);
  }
  groups.push_back({load->buffer, *ramp, {{0, {expr}}}});
}

// Loads `count` columns as rows, and returns them. Their definitions go to `lets`.
std::vector<Expr> Transposed(const Buffer& buffer, const Ramp& first, int count,
                             std::vector<Stmt>& lets) {
  const int lanes = std::bit_ceil<unsigned>(first.lanes);
  const auto named = [&](const std::vector<Expr>& vectors,
                         absl::FunctionRef<int(int)> lane) -> Expr {
    Var var("square", buffer->dtype.with_lanes(lanes));
    lets.emplace_back(LetStmt{var, PickLanes(vectors, lanes, lane)});
    return var;
  };
  // The rows hold square blocks side by side. The shuffles below transpose each block in place.
  std::vector<Expr> rows(count);
  for (int row = 0; row < count; ++row) {
    std::vector<Expr> pieces;
    for (int source = row; source < lanes; source += count)
      pieces.push_back(LoadAdjacent(
          buffer, first.base + first.stride * std::min(source, first.lanes - 1), count));
    rows[row] = named(pieces, [](int lane) { return lane; });
  }
  const int section = std::min(kSectionBytes / buffer->dtype.bytes(), count);
  for (int half = count / 2; half >= section; half /= 2) {
    for (int row = 0; row < count; ++row) {
      if ((row & half) != 0) continue;
      const std::vector<Expr> pair = {rows[row], rows[row + half]};
      rows[row] =
          named(pair, [&](int lane) { return (lane & half) != 0 ? lanes + lane - half : lane; });
      rows[row + half] =
          named(pair, [&](int lane) { return (lane & half) != 0 ? lanes + lane : lane + half; });
    }
  }
  for (int round = 1; round < section; round *= 2) {
    const std::vector<Expr> before = rows;
    for (int row = 0; row < count; ++row) {
      const int from = row - row % section + row % section / 2;
      rows[row] = named({before[from], before[from + section / 2]}, [&](int lane) {
        return lane % 2 * lanes + lane - lane % section + row % 2 * section / 2 +
               lane % section / 2;
      });
    }
  }
  if (lanes != first.lanes) {
    for (Expr& row : rows) row = PickLanes({row}, first.lanes, [](int lane) { return lane; });
  }
  return rows;
}

Stmt TransposeLoads(const Stmt& run) {
  std::vector<Columns> groups;
  for (const Stmt& store : StatementsOf(run))
    FindColumns(store.As<BufferStore>()->value, /*are_dense=*/false, groups);
  std::vector<Stmt> stmts;
  absl::flat_hash_map<Expr, Expr> replacements;
  for (const auto& [buffer, first, loads] : groups) {
    if (loads.size() < 2 || EffectsOf(run).writes.contains(buffer->data)) continue;
    for (auto column = loads.begin(); column != loads.end();) {
      unsigned adjacent = 1;
      while (adjacent < std::bit_ceil<unsigned>(first.lanes) &&
             loads.contains(column->first + adjacent))
        ++adjacent;
      if (adjacent == 1) {
        ++column;
        continue;
      }
      const Ramp start{first.base + column->first, first.stride, first.lanes};
      for (const Expr& vector : Transposed(buffer, start, std::bit_floor(adjacent), stmts)) {
        for (const Expr& load : (column++)->second) replacements[load] = vector;
      }
    }
  }
  if (stmts.empty()) return run;
  stmts.push_back(RewriteEach<BufferLoad>(run, [&](const BufferLoad& /*load*/, const Expr& expr) {
    const auto found = replacements.find(expr);
    return found == replacements.end() ? expr : found->second;
  }));
  return Seq(stmts);
}

// Has the loads of all the channels of some pixels pick their lanes from one wide load, which is
// the form for which LLVM knows the shortest shuffles. Pairs of words need only two anyway.
Stmt ShareChannelLoads(const Stmt& run) {
  std::vector<Columns> groups;
  for (const Stmt& stmt : StatementsOf(run))
    FindColumns(stmt.As<LetStmt>() ? stmt.As<LetStmt>()->value : stmt.As<BufferStore>()->value,
                /*are_dense=*/true, groups);
  absl::flat_hash_map<Expr, Expr> replacements;
  for (const auto& [buffer, first, loads] : groups) {
    const int64_t step = *AsInt(first.stride);
    for (auto channel = loads.begin();
         step >= (buffer->dtype.bytes() < 4 ? 2 : 3) && channel != loads.end();) {
      const int64_t start = channel->first;
      if (!loads.contains(start + step - 1)) {
        ++channel;
        continue;
      }
      const Expr whole = LoadAdjacent(buffer, first.base + start, step * first.lanes);
      for (; channel != loads.end() && channel->first < start + step; ++channel) {
        for (const Expr& load : channel->second)
          replacements[load] = PickLanes(
              {whole}, first.lanes, [&](int lane) { return lane * step + channel->first - start; });
      }
    }
  }
  return RewriteEach<BufferLoad>(run, [&](const BufferLoad& /*load*/, const Expr& expr) {
    const auto found = replacements.find(expr);
    return found == replacements.end() ? expr : found->second;
  });
}

Stmt ShareChannelLoadsIn(const Stmt& stmt) {
  const auto is_straight = [](const Stmt& each) {
    return each.As<BufferStore>() || each.As<LetStmt>();
  };
  const std::vector<Stmt> stmts = StatementsOf(stmt);
  std::vector<Stmt> runs;
  for (auto first = stmts.begin(); first != stmts.end();) {
    const auto end = std::find_if_not(first, stmts.end(), is_straight);
    runs.push_back(end == first ? MapChildren(*first, ShareChannelLoadsIn)
                                : ShareChannelLoads(Seq({first, end})));
    first = std::max(end, first + 1);
  }
  return Seq(runs);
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

Stmt ShuffleRuns(const Sequence& sequence, const Stmt& /*stmt*/) {
  const auto is_vector_store = [](const Stmt& stmt) {
    return stmt.As<BufferStore>() && stmt.As<BufferStore>()->value.type().is_vector();
  };
  std::vector<Stmt> transposed;
  for (auto first = sequence.stmts.begin(); first != sequence.stmts.end();) {
    const auto end =
        std::max(std::find_if_not(first, sequence.stmts.end(), is_vector_store), first + 1);
    transposed.push_back(end - first > 1 ? TransposeLoads(Seq({first, end})) : *first);
    first = end;
  }
  transposed = StatementsOf(Seq(transposed));
  std::vector<Stmt> stmts;
  for (std::span<const Stmt> rest = transposed; !rest.empty();) {
    const auto [stmt, count] = Interleaved(rest);
    stmts.push_back(stmt);
    rest = rest.subspan(count);
  }
  return Seq(stmts);
}

}  // namespace

PrimFunc ShuffleAccesses(const PrimFunc& func) {
  return func.WithBody(RewriteEach<BufferLoad>(
      RewriteEach<Sequence>(ShareChannelLoadsIn(func.body), ShuffleRuns), LoadDensely));
}

}  // namespace tenon
