#include "tenon/transforms/vector/share_loads.h"

#include <algorithm>
#include <bit>
#include <cstdint>
#include <map>
#include <optional>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/functional/function_ref.h"
#include "tenon/ir/build.h"
#include "tenon/ir/data_type.h"
#include "tenon/ir/effects.h"
#include "tenon/ir/equality.h"
#include "tenon/ir/expr.h"
#include "tenon/ir/operation.h"
#include "tenon/ir/rewrite.h"
#include "tenon/transforms/vector/lanes.h"

namespace tenon {
namespace {

// Shuffles that stay within this many bytes of a register are the cheapest.
constexpr int kSectionBytes = 16;

// A vector index as a scalar plus the rest. Indices with the same rest go down parallel columns.
struct Column {
  static Column Of(const Expr& index) {
    if (const auto* ramp = index.As<Ramp>())
      return {ramp->base, Expr(Ramp{Index(0), ramp->stride, ramp->lanes})};
    if (const auto* same = index.As<Broadcast>()) return {same->value, Expr()};
    const Binary* sum = AsBinary(index, BinaryOp::kAdd);
    if (sum == nullptr) return {Index(0), index};
    const auto [a, b] = std::pair(Of(sum->a), Of(sum->b));
    return {a.base + b.base, a.rest && b.rest ? a.rest + b.rest : a.rest ? a.rest : b.rest};
  }

  // The index of one lane.
  Expr At(int lane) const { return base + LaneOf(rest, lane); }

  // Arithmetic is done on the scalar, so that a narrow vector is all that needs taking apart.
  static Expr LaneOf(const Expr& vector, int lane) {
    if (const auto* ramp = vector.As<Ramp>()) return ramp->base + ramp->stride * lane;
    if (const auto* same = vector.As<Broadcast>()) return same->value;
    if (const auto* cast = vector.As<Cast>(); cast != nullptr && cast->value.type().is_integer())
      return CastTo(cast->type.element(), LaneOf(cast->value, lane));
    if (const Binary* product = AsBinary(vector, BinaryOp::kMul);
        product != nullptr && product->b.As<Broadcast>())
      return LaneOf(product->a, lane) * LaneOf(product->b, lane);
    return PickLanes({vector}, 1, [&](int /*first*/) { return lane; });
  }

  Expr base;
  Expr rest;
};

// The loads of some straight code that go down neighbouring columns, by their offset from the
// first.
struct Columns {
  Buffer buffer;
  Column first;
  int lanes;
  size_t first_user;  // The position of the first statement that has one of them.
  std::map<int64_t, std::vector<Expr>> loads;
};

// Calls `visit` on each unmasked vector load that `expr` is sure to do.
void ForEachSureLoad(const Expr& expr, absl::FunctionRef<void(const Expr&)> visit) {
  if (const auto* cast = expr.As<Cast>()) return ForEachSureLoad(cast->value, visit);
  if (const auto* binary = expr.As<Binary>(); binary != nullptr && !IsLogical(binary->op)) {
    ForEachSureLoad(binary->a, visit);
    return ForEachSureLoad(binary->b, visit);
  }
  if (const auto* call = expr.As<Call>();
      call != nullptr && call->callee != Intrinsic::kIfThenElse) {
    for (const Expr& arg : call->args) ForEachSureLoad(arg, visit);
  }
  if (expr.As<BufferLoad>() && IsPlainVectorAccess(*expr.As<BufferLoad>())) visit(expr);
}

// Requires: lets and stores.
std::vector<Columns> FindColumns(const std::vector<Stmt>& run, const Effects& effects) {
  std::vector<Columns> groups;
  for (size_t n = 0; n < run.size(); ++n) {
    ForEachSureLoad(
        run[n].As<LetStmt>() ? run[n].As<LetStmt>()->value : run[n].As<BufferStore>()->value,
        [&](const Expr& expr) {
          const BufferLoad& load = *expr.As<BufferLoad>();
          if (load.indices[0].type().element() != kInt64) return;
          const Column column = Column::Of(load.indices[0]);
          if (!column.rest ||
              (column.rest.As<Ramp>() && IsInt(column.rest.As<Ramp>()->stride, 1)) ||
              Overlap(EffectsOf(load.indices[0]).reads, effects.writes))
            return;
          for (Columns& group : groups) {
            if (group.buffer != load.buffer || !StructurallyEqual(group.first.rest, column.rest))
              continue;
            if (const std::optional<int64_t> offset = Distance(group.first.base, column.base))
              return group.loads[*offset].push_back(expr);
          }
          groups.push_back({load.buffer, column, expr.type().lanes, n, {{0, {expr}}}});
        });
  }
  return groups;
}

// Loads `count` columns as rows, and returns them. Their definitions go to `lets`.
std::vector<Expr> Transposed(const Columns& group, int64_t offset, int count,
                             std::vector<Stmt>& lets) {
  const Buffer& buffer = group.buffer;
  const int lanes = std::bit_ceil<unsigned>(group.lanes);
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
      pieces.push_back(
          LoadAdjacent(buffer, group.first.At(std::min(source, group.lanes - 1)) + offset, count));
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
  if (lanes != group.lanes) {
    for (Expr& row : rows) row = PickLanes({row}, group.lanes, [](int lane) { return lane; });
  }
  return rows;
}

using Replacements = absl::flat_hash_map<Expr, Expr>;

void TransposeLoads(const Columns& group, Replacements& replacements, std::vector<Stmt>& lets) {
  for (auto column = group.loads.begin(); column != group.loads.end();) {
    unsigned adjacent = 1;
    while (adjacent < std::bit_ceil<unsigned>(group.lanes) &&
           group.loads.contains(column->first + adjacent))
      ++adjacent;
    if (adjacent == 1) {
      ++column;
      continue;
    }
    for (const Expr& vector : Transposed(group, column->first, std::bit_floor(adjacent), lets)) {
      for (const Expr& load : (column++)->second) replacements[load] = vector;
    }
  }
}

// Has the loads of all the channels of some pixels pick their lanes from one wide load, which is
// the form for which LLVM knows the shortest shuffles. Pairs of words need only two anyway.
void ShareChannelLoads(const Columns& group, int64_t step, Replacements& replacements) {
  if (step < (group.buffer->dtype.bytes() < 4 ? 2 : 3)) return;
  for (auto channel = group.loads.begin(); channel != group.loads.end();) {
    const int64_t start = channel->first;
    if (!group.loads.contains(start + step - 1)) {
      ++channel;
      continue;
    }
    const Expr whole = LoadAdjacent(group.buffer, group.first.base + start, step * group.lanes);
    for (; channel != group.loads.end() && channel->first < start + step; ++channel) {
      for (const Expr& load : channel->second)
        replacements[load] = PickLanes(
            {whole}, group.lanes, [&](int lane) { return lane * step + channel->first - start; });
    }
  }
}

Stmt ShareLoadsInRun(const std::vector<Stmt>& run) {
  const Effects effects = EffectsOf(Seq(run));
  const std::vector<Columns> groups = FindColumns(run, effects);
  Replacements replacements;
  const auto replace = [&](const BufferLoad& /*load*/, const Expr& expr) {
    const auto found = replacements.find(expr);
    return found == replacements.end() ? expr : found->second;
  };
  std::vector<Stmt> stmts;
  auto group = groups.begin();
  for (size_t n = 0; n < run.size(); ++n) {
    for (; group != groups.end() && group->first_user == n; ++group) {
      const auto* ramp = group->first.rest.As<Ramp>();
      if (ramp != nullptr && IsDenseStep(ramp->stride)) {
        ShareChannelLoads(*group, *AsInt(ramp->stride), replacements);
      } else if (!effects.writes.contains(group->buffer->data)) {
        TransposeLoads(*group, replacements, stmts);
      }
    }
    stmts.push_back(replacements.empty() ? run[n] : RewriteEach<BufferLoad>(run[n], replace));
  }
  return Seq(stmts);
}

}  // namespace

Stmt ShareLoads(const Stmt& stmt) {
  const auto is_straight = [](const Stmt& each) {
    return each.As<BufferStore>() || each.As<LetStmt>();
  };
  const std::vector<Stmt> stmts = StatementsOf(stmt);
  std::vector<Stmt> runs;
  for (auto first = stmts.begin(); first != stmts.end();) {
    const auto end = std::find_if_not(first, stmts.end(), is_straight);
    runs.push_back(end == first ? MapChildren(*first, ShareLoads) : ShareLoadsInRun({first, end}));
    first = std::max(end, first + 1);
  }
  return Seq(runs);
}

}  // namespace tenon
