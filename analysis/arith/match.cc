#include "tenon/analysis/arith/match.h"

#include <cstdint>
#include <optional>

#include "absl/algorithm/container.h"
#include "tenon/analysis/arith/interval.h"
#include "tenon/ir/build.h"
#include "tenon/ir/equality.h"
#include "tenon/ir/operation.h"
#include "tenon/support/check.h"

namespace tenon {
namespace {

char NameOf(const Expr& wildcard) { return wildcard.As<Variable>()->name[0]; }

bool Accepts(char wildcard, const Expr& expr) {
  const DataType type = expr.type();
  if (wildcard == 'a' || wildcard == 'b') return true;
  if (wildcard == 'p' || wildcard == 'q') return type == kBool;
  return type.is_integer() && !type.is_vector() && (wildcard >= 'w' || AsInt(expr));
}

Expr FoldConstants(const Expr& node) {
  const auto* binary = node.As<Binary>();
  return binary != nullptr ? Fold(binary->op, binary->a, binary->b) : node;
}

}  // namespace

bool Match::Finds(const Rule& rule, const Expr& expr, const Analyzer& analyzer) {
  bound_.clear();
  return Binds(rule.before, expr) &&
         absl::c_all_of(rule.conditions, [&](const Condition& c) { return Meets(c, analyzer); });
}

const Expr* Match::Bound(char name) const {
  const auto found =
      absl::c_find_if(bound_, [&](const auto& entry) { return entry.first == name; });
  return found == bound_.end() ? nullptr : &found->second;
}

bool Match::BindsWildcard(char name, const Expr& expr) {
  if (const Expr* earlier = Bound(name)) return StructurallyEqual(*earlier, expr);
  if (!Accepts(name, expr)) return false;
  if (name == 'x') type_ = expr.type();
  bound_.emplace_back(name, expr);
  return true;
}

bool Match::Binds(const Expr& pattern, const Expr& expr) {
  if (const auto* shape = pattern.As<Binary>()) {
    const Binary* e = AsBinary(expr, shape->op);
    return e != nullptr && Binds(shape->a, e->a) && Binds(shape->b, e->b);
  }
  if (pattern.As<Variable>()) return BindsWildcard(NameOf(pattern), expr);
  if (const std::optional<int64_t> constant = AsInt(pattern)) return IsInt(expr, *constant);
  if (const auto* shape = pattern.As<Broadcast>(); shape != nullptr && expr.As<Broadcast>()) {
    lanes_ = expr.type().lanes;
    return Binds(shape->value, expr.As<Broadcast>()->value);
  }
  if (const auto* shape = pattern.As<Ramp>(); shape != nullptr && expr.As<Ramp>()) {
    lanes_ = expr.type().lanes;
    return Binds(shape->base, expr.As<Ramp>()->base) &&
           Binds(shape->stride, expr.As<Ramp>()->stride);
  }
  if (const auto* shape = pattern.As<Cast>(); shape != nullptr && expr.As<Cast>()) {
    cast_type_ = expr.type().element();
    return Binds(shape->value, expr.As<Cast>()->value);
  }
  if (const auto* shape = pattern.As<Not>(); shape != nullptr && expr.As<Not>())
    return Binds(shape->value, expr.As<Not>()->value);
  if (const auto* shape = pattern.As<Select>(); shape != nullptr && expr.As<Select>()) {
    const Select& e = *expr.As<Select>();
    return Binds(shape->condition, e.condition) && Binds(shape->if_true, e.if_true) &&
           Binds(shape->if_false, e.if_false);
  }
  const auto* shape = pattern.As<Call>();
  const Call* call = shape == nullptr ? nullptr : AsCall(expr, shape->callee);
  return call != nullptr &&
         absl::c_equal(shape->args, call->args,
                       [&](const Expr& a, const Expr& b) { return Binds(a, b); });
}

AffineForm Match::ExactForm(const Expr& pattern, const Analyzer& analyzer) const {
  const auto* binary = pattern.As<Binary>();
  if (binary == nullptr) return analyzer.FormOf(*Bound(NameOf(pattern)));
  const AffineForm a = ExactForm(binary->a, analyzer);
  if (binary->op == BinaryOp::kAdd) return a + ExactForm(binary->b, analyzer);
  if (binary->op == BinaryOp::kSub) return a - ExactForm(binary->b, analyzer);
  TENON_CHECK(binary->op == BinaryOp::kMul);
  return a * *AsInt(*Bound(NameOf(binary->b)));
}

bool Match::Meets(const Condition& condition, const Analyzer& analyzer) {
  switch (condition.kind) {
    case Condition::Kind::kProved:
      return analyzer.Proves(Fill(condition.expr, FoldConstants));
    case Condition::Kind::kBounded: {
      const Binary& order = *condition.expr.As<Binary>();
      const Interval a = analyzer.BoundsOf(Fill(order.a, FoldConstants));
      const Interval b = analyzer.BoundsOf(Fill(order.b, FoldConstants));
      return a.has_high() && (a.high < b.low || (a.high == b.low && order.op == BinaryOp::kLe));
    }
    case Condition::Kind::kExact:
      return analyzer.BoundsOf(ExactForm(condition.expr, analyzer)).FitsIn(type_);
    case Condition::Kind::kKnown: {
      const Interval bounds = analyzer.BoundsOf(Fill(condition.expr, FoldConstants));
      return bounds.low == bounds.high && bounds.FitsIn(type_) &&
             BindsWildcard('k', IntConstant(type_, bounds.low));
    }
    case Condition::Kind::kNarrows:
      return cast_type_.is_integer() && cast_type_.bits <= type_.bits;
  }
  return false;
}

Expr Match::Fill(const Expr& pattern, Finish finish) const {
  const auto fill = [&](const Expr& part) { return Fill(part, finish); };
  if (pattern.As<Variable>()) return *Bound(NameOf(pattern));
  if (const std::optional<int64_t> constant = AsInt(pattern))
    return pattern.type() == kBool ? pattern : IntConstant(type_, *constant);
  if (const auto* e = pattern.As<Binary>())
    return finish(Expr(Binary{e->op, fill(e->a), fill(e->b)}));
  if (const auto* e = pattern.As<Not>()) return finish(Expr(Not{fill(e->value)}));
  if (const auto* e = pattern.As<Cast>()) return CastTo(cast_type_, fill(e->value));
  if (const auto* e = pattern.As<Broadcast>()) return BroadcastTo(lanes_, fill(e->value));
  const Ramp& ramp = *pattern.As<Ramp>();
  return finish(Expr(Ramp{fill(ramp.base), fill(ramp.stride), lanes_}));
}

}  // namespace tenon
