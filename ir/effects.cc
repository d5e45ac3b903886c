#include "tenon/ir/effects.h"

#include <optional>
#include <ranges>
#include <utility>

#include "absl/algorithm/container.h"
#include "tenon/ir/build.h"
#include "tenon/ir/calls.h"
#include "tenon/ir/data_type.h"
#include "tenon/ir/operation.h"
#include "tenon/ir/threads.h"
#include "tenon/ir/visit.h"

namespace tenon {
namespace {

class UseFinder : public Visitor {
 public:
  std::vector<Var> vars;

  using Visitor::Visit;
  void Visit(const Expr& expr) override {
    if (const Var var = Var::From(expr); var && seen_.insert(var).second) vars.push_back(var);
    VisitChildren(expr);
  }
  void Use(const Buffer& buffer) override { Visit(buffer->data); }

 private:
  absl::flat_hash_set<Var> seen_;
};

class DefinitionFinder : public Visitor {
 public:
  std::vector<Var> vars;

  using Visitor::Define;
  void Define(const Var& var) override { vars.push_back(var); }
};

}  // namespace

std::vector<Var> VarsDefinedBy(const Stmt& stmt) {
  DefinitionFinder finder;
  finder.Visit(stmt);
  return std::move(finder.vars);
}

std::vector<Var> VarsUsedBy(const Stmt& stmt) {
  UseFinder finder;
  finder.Visit(stmt);
  return std::move(finder.vars);
}

Effects EffectsOf(const Stmt& stmt) {
  Effects effects;
  ForEachExpr(stmt, [&](const Expr& expr) {
    if (const auto* load = expr.As<BufferLoad>()) effects.reads.insert(load->buffer->data);
    if (const auto* load = expr.As<FlatLoad>()) effects.reads.insert(load->data);
    if (const std::optional<Atomic> atomic = MatchAtomic(expr))
      effects.writes.insert(atomic->place->buffer->data);
    if (AsCall(expr, Intrinsic::kCallExtern)) effects.writes.insert(OutsideWorld());
    if (const BufferLoad* element = PointeeOf(expr)) effects.writes.insert(element->buffer->data);
    if (const std::optional<AllReduce> reduction = MatchAllReduce(expr)) {
      for (const Expr& place : reduction->places) {
        if (const auto* element = place.As<BufferLoad>())
          effects.writes.insert(element->buffer->data);
      }
    }
    if (const auto* call = expr.As<Call>(); call != nullptr && IsExternal(call->callee)) {
      for (const Expr& arg : call->args) {
        if (const Var pointer = Var::From(arg); pointer && pointer.type() == kHandle) {
          effects.reads.insert(pointer);
          effects.writes.insert(pointer);
        }
      }
    }
  });
  std::vector<const MatchBuffer*> matches;
  ForEachStmt(stmt, [&](const Stmt& part) {
    if (const auto* store = part.As<BufferStore>()) effects.writes.insert(store->buffer->data);
    if (const auto* store = part.As<FlatStore>()) effects.writes.insert(store->data);
    if (const auto* product = part.As<MatrixProduct>()) {
      effects.reads.insert(
          {product->sum.buffer->data, product->a.buffer->data, product->b.buffer->data});
      effects.writes.insert(product->sum.buffer->data);
    }
    if (const auto* block = part.As<Block>()) {
      for (const MatchBuffer& match : block->matches) matches.push_back(&match);
    }
  });
  // Inner ones first, so that a match of a match reaches the real buffer.
  for (const MatchBuffer* match : std::views::reverse(matches)) {
    for (auto* accessed : {&effects.reads, &effects.writes}) {
      if (accessed->contains(match->buffer->data)) accessed->insert(match->source.buffer->data);
    }
  }
  return effects;
}

Effects EffectsOf(const Expr& expr) { return EffectsOf(Stmt(Evaluate{expr})); }

bool Overlap(const absl::flat_hash_set<Var>& a, const absl::flat_hash_set<Var>& b) {
  return absl::c_any_of(a, [&](const Var& data) { return b.contains(data); });
}

bool Interfere(const Effects& a, const Effects& b) {
  return Overlap(a.writes, b.writes) || Overlap(a.writes, b.reads) || Overlap(a.reads, b.writes);
}

}  // namespace tenon
