#include "tenon/transforms/memory/share_temporaries.h"

#include <algorithm>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "tenon/analysis/arith/analyzer.h"
#include "tenon/analysis/dependence/constants.h"
#include "tenon/ir/attributes.h"
#include "tenon/ir/build.h"
#include "tenon/ir/effects.h"
#include "tenon/ir/equality.h"
#include "tenon/ir/expr.h"
#include "tenon/ir/rewrite.h"
#include "tenon/ir/stmt.h"
#include "tenon/ir/visit.h"

namespace tenon {
namespace {

// The positions of the first and the last top-level statement that use a temporary.
struct LiveRange {
  Buffer buffer;
  size_t first;
  size_t last;
};

// Sorted by their first statements.
std::vector<LiveRange> LiveRangesOfPlainTemporaries(const PrimFunc& func) {
  absl::flat_hash_set<Var> kept_apart = ConstantWork(func).temporaries;
  ForEach<DeclareView>(func.body,
                       [&](const DeclareView& view) { kept_apart.insert(view.buffer->data); });
  ForEach<Attribute>(func.body,
                     [&](const Attribute& marker) { kept_apart.insert(VolatileMemoryOf(marker)); });
  absl::flat_hash_map<Var, Buffer> candidates;
  absl::flat_hash_map<Var, size_t> positions;
  std::vector<LiveRange> ranges;
  const std::vector<Stmt> statements = StatementsOf(func.body);
  for (size_t n = 0; n < statements.size(); ++n) {
    const auto* allocation = statements[n].As<Allocate>();
    if (allocation != nullptr) {
      const Buffer& buffer = allocation->buffer;
      if (!kept_apart.contains(buffer->data) && !buffer->table && IsPure(buffer->shape[0]))
        candidates[buffer->data] = buffer;
    }
    // A pointer that is kept in a variable may be used at any later time.
    const size_t last = statements[n].As<LetStmt>() ? statements.size() : n;
    for (const Var& var : VarsUsedBy(statements[n])) {
      if (!candidates.contains(var) || (allocation != nullptr && allocation->buffer->data == var))
        continue;
      const auto [position, is_new] = positions.try_emplace(var, ranges.size());
      if (is_new) ranges.push_back({candidates[var], n, n});
      ranges[position->second].last = std::max(ranges[position->second].last, last);
    }
  }
  return ranges;
}

}  // namespace

PrimFunc ShareTemporaries(const PrimFunc& func) {
  const Analyzer analyzer(func);
  std::vector<LiveRange> slots;
  VarMap pointers;
  BufferMap buffers;
  for (const LiveRange& range : LiveRangesOfPlainTemporaries(func)) {
    const Expr& length = range.buffer->shape[0];
    LiveRange* best = nullptr;
    for (LiveRange& slot : slots) {
      const Expr& room = slot.buffer->shape[0];
      if (slot.last >= range.first || slot.buffer->dtype != range.buffer->dtype ||
          slot.buffer->scope != range.buffer->scope)
        continue;
      if (StructurallyEqual(room, length)) {
        best = &slot;
        break;
      }
      if (best == nullptr && analyzer.Proves(Le(length, room))) best = &slot;
    }
    if (best == nullptr) {
      slots.push_back(range);
      continue;
    }
    best->last = range.last;
    pointers[range.buffer->data] = best->buffer->data;
    buffers[range.buffer] = best->buffer;
  }
  std::vector<Stmt> statements = StatementsOf(func.body);
  std::erase_if(statements, [&](const Stmt& stmt) {
    return stmt.As<Allocate>() && buffers.contains(stmt.As<Allocate>()->buffer);
  });
  return buffers.empty() ? func : func.WithBody(Substitute(Seq(statements), pointers, buffers));
}

}  // namespace tenon
