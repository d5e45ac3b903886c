#include "tenon/transforms/gpu/offload.h"

#include <deque>
#include <ranges>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/container/flat_hash_set.h"
#include "tenon/analysis/arith/analyzer.h"
#include "tenon/ir/build.h"
#include "tenon/ir/data_type.h"
#include "tenon/ir/effects.h"
#include "tenon/ir/expr.h"
#include "tenon/ir/operation.h"
#include "tenon/ir/rewrite.h"
#include "tenon/ir/semantics/scoped_memory.h"
#include "tenon/ir/span.h"
#include "tenon/ir/threads.h"
#include "tenon/ir/visit.h"

namespace tenon {
namespace {

Stmt OnOneThread(const Stmt& body, const Span& span) {
  return BoundLoop({ThreadLevel::kThread, 0}, Var("thread", kInt64), Index(1), body, span);
}

bool StaysOnHost(const Stmt& stmt, const absl::flat_hash_set<Var>& used_by_rest) {
  if (const auto* let = stmt.As<LetStmt>()) return used_by_rest.contains(let->var);
  if (const auto* check = stmt.As<Assert>()) return IsPure(check->condition);
  return IsDefinition(stmt) || stmt.As<Attribute>() || ContainsKernel(stmt) ||
         !HasFixedAllocations(stmt);
}

// Makes global each shared or local temporary that the host uses. Otherwise, once the host's uses
// have moved into kernels, each kernel would get a copy of its own.
Stmt WithHostTemporariesGlobal(const Stmt& body) {
  absl::flat_hash_set<Var> ordinary;
  for (const Buffer& buffer : ScopedMemory::Find(body).ordinary) ordinary.insert(buffer->data);
  return RedefineBuffers(body, [&](const Buffer& /*original*/, const Buffer& buffer) {
    if (!ordinary.contains(buffer->data)) return buffer;
    return Edit(buffer, [](BufferNode& copy) { copy.scope = "global"; });
  });
}

Stmt Offload(const Stmt& body) {
  if (AxisOf(body)) return body;
  // The statements are visited last first, so that a let can move into the kernel of its users.
  std::deque<Stmt> result;
  std::deque<Stmt> serial;
  absl::flat_hash_set<Var> used_by_result;
  const auto prepend = [&](const Stmt& stmt) {
    result.push_front(stmt);
    for (const Var& var : VarsUsedBy(stmt)) used_by_result.insert(var);
  };
  const auto end_kernel = [&] {
    const Stmt work = Seq({serial.begin(), serial.end()});
    if (Contains<Assert>(work) || !EffectsOf(work).writes.empty())
      prepend(OnOneThread(work, serial.front().span()));
    serial.clear();
  };
  const std::vector<Stmt> stmts = StatementsOf(body);
  for (const Stmt& stmt : std::views::reverse(stmts)) {
    if (!StaysOnHost(stmt, used_by_result)) {
      serial.push_front(stmt);
      continue;
    }
    end_kernel();
    if (stmt.As<LetStmt>() && MatchAtomic(stmt.As<LetStmt>()->value)) {
      const auto [cell, write, read] = ThroughMemory(stmt);
      prepend(Seq({Stmt(Allocate{cell}, stmt.span()), OnOneThread(write, stmt.span()), read}));
    } else {
      prepend(AxisOf(stmt) ? stmt : MapChildren(stmt, Offload));
    }
  }
  end_kernel();
  return Seq({result.begin(), result.end()});
}

}  // namespace

PrimFunc OffloadSerialCode(const PrimFunc& func) {
  return func.WithBody(Offload(WithHostTemporariesGlobal(func.body)));
}

bool HasFixedAllocations(const Stmt& stmt) {
  const std::vector<Var> inner = VarsDefinedBy(stmt);
  bool is_fixed = true;
  const auto check = [&](const Buffer& buffer) {
    is_fixed &= IsPure(LengthOf(buffer)) && !MentionsAny(LengthOf(buffer), inner);
  };
  ForEach<Allocate>(stmt, [&](const Allocate& allocate) { check(allocate.buffer); });
  ForEach<Block>(stmt, [&](const Block& block) { absl::c_for_each(block.allocations, check); });
  return is_fixed;
}

}  // namespace tenon
