#include "tenon/transforms/program/outline.h"

#include "absl/algorithm/container.h"
#include "tenon/ir/build.h"
#include "tenon/ir/threads.h"
#include "tenon/ir/visit.h"
#include "tenon/support/lists.h"

namespace tenon {
namespace {

bool IsRoot(const Stmt& stmt) {
  const auto* block = stmt.As<Block>();
  return block != nullptr && block->name == "root" && block->axes.empty() && !block->init &&
         IsTrue(block->predicate) && block->matches.empty();
}

std::vector<Stmt> WithoutRoot(const Stmt& body) {
  std::vector<Stmt> all = StatementsOf(body);
  if (all.empty() || !IsRoot(all.back())) return all;
  const Block root = *all.back().As<Block>();
  all.pop_back();
  for (const Buffer& buffer : root.allocations) all.emplace_back(Allocate{buffer}, buffer->span);
  return Joined(all, StatementsOf(root.body));
}

bool BindsLaterStatements(const Stmt& stmt) { return IsDefinition(stmt) || stmt.As<Assert>(); }

}  // namespace

Outline::Outline(const PrimFunc& func) {
  bool may_hoist = true;
  for (const Stmt& stmt : WithoutRoot(func.body)) {
    const auto* allocation = stmt.As<Allocate>();
    if (allocation != nullptr &&
        (may_hoist ? ArePure(Joined(allocation->buffer->shape, allocation->buffer->strides))
                   : allocation->buffer->table && HasFixedLayout(allocation->buffer))) {
      temporaries.push_back(allocation->buffer);
    } else if (const auto* check = stmt.As<Assert>(); check != nullptr && statements.empty() &&
                                                      IsPure(check->condition) &&
                                                      ArePure(check->values)) {
      checks.push_back(stmt);
    } else {
      statements.push_back(stmt);
      may_hoist &= !BindsLaterStatements(stmt);
    }
  }
}

bool Outline::CanBeCut() const {
  return absl::c_none_of(statements, BindsLaterStatements) &&
         absl::c_none_of(statements, ContainsKernel) &&
         absl::c_all_of(temporaries, [](const Buffer& each) { return each->scope == "global"; });
}

Stmt BodyWith(const std::vector<Stmt>& checks, const std::vector<Buffer>& temporaries,
              const std::vector<Stmt>& statements) {
  const std::vector<Stmt> allocations =
      Map(temporaries, [](const Buffer& each) { return Stmt(Allocate{each}, each->span); });
  Stmt work = Seq(Joined(allocations, statements));
  const std::vector<BufferRegion> none;
  if (Contains<Block>(work))
    work = Stmt(Block{.name = "root", .reads = none, .writes = none, .body = work});
  return Seq({Seq(checks), work});
}

}  // namespace tenon
