#include "tenon/analysis/arith/rules.h"

#include "tenon/ir/build.h"
#include "tenon/ir/operation.h"

namespace tenon {
namespace {

constexpr int kLanes = 4;

// Unlike the functions of build.h, these never fold, so a pattern stays as it is written.
Expr Op(BinaryOp op, const Expr& a, const Expr& b) { return Expr(Binary{op, a, b}); }
Expr Splat(const Expr& value) { return Expr(Broadcast{value, kLanes}); }
Expr RampOf(const Expr& base, const Expr& stride) { return Expr(Ramp{base, stride, kLanes}); }
Expr Lazy(const Expr& condition, const Expr& a, const Expr& b) {
  return Expr(Call{a.type(), Intrinsic::kIfThenElse, {condition, a, b}});
}
Expr Likely(const Expr& condition) { return Expr(Call{kBool, Intrinsic::kLikely, {condition}}); }

Condition Proved(const Expr& condition) { return {Condition::Kind::kProved, condition}; }
Condition Bounded(const Expr& condition) { return {Condition::Kind::kBounded, condition}; }
Condition Exact(const Expr& sum) { return {Condition::Kind::kExact, sum}; }
Condition Known(const Expr& value) { return {Condition::Kind::kKnown, value}; }
Condition Narrows() { return {Condition::Kind::kNarrows, Expr()}; }

}  // namespace

std::vector<Rule> SimplifierRules(DataType type, DataType cast_type) {
  using enum BinaryOp;
  const Var x("x", type);
  const Var y("y", type);
  const Var z("z", type);
  const Var w("w", type);
  const Var c("c", type);
  const Var d("d", type);
  const Var k("k", type);
  const Var a("a", type);
  const Var b("b", type);
  const Var vector_a("a", type.with_lanes(kLanes));
  const Var vector_b("b", type.with_lanes(kLanes));
  const Var p("p", kBool);
  const Var q("q", kBool);
  const Expr zero = IntConstant(type, 0);
  const Expr one = IntConstant(type, 1);
  const Expr yes = BoolConstant(true);
  const Expr no = BoolConstant(false);
  const auto cast = [&](const Expr& value) {
    return Expr(Cast{cast_type.with_lanes(value.type().lanes), value});
  };
  const std::vector<Condition> neither_negative = {Bounded(Le(zero, x)), Bounded(Le(zero, y))};
  const std::vector<Condition> multiple = {Proved(Lt(zero, c)), Exact(x * c + y)};
  const std::vector<Condition> digits = {
      Proved(Lt(one, d)),   Proved(Lt(d, c)),  Proved(Eq(FloorMod(c, d), zero)),
      Bounded(Le(zero, y)), Bounded(Lt(y, d)), Exact(x * d + y)};

  std::vector<Rule> rules = {
      // Division.
      {Op(kDiv, x, zero), zero},
      {Op(kDiv, x, one), x},
      {Op(kMod, x, zero), zero},
      {Op(kMod, x, one), zero},
      {Op(kFloorDiv, x, zero), zero},
      {Op(kFloorDiv, x, one), x},
      {Op(kFloorMod, x, zero), zero},
      {Op(kFloorMod, x, one), zero},
      {Op(kDiv, x, y), FloorDiv(x, y), neither_negative},
      {Op(kMod, x, y), FloorMod(x, y), neither_negative},
      {FloorDiv(x * c + y, c), x + FloorDiv(y, c), multiple},
      {FloorMod(x * c + y, c), FloorMod(y, c), multiple},
      {FloorMod(x, c), x - k * c, {Proved(Lt(zero, c)), Known(FloorDiv(x, c))}},
      {FloorDiv(x * d + y, c), FloorDiv(x, FloorDiv(c, d)), digits},
      {FloorMod(x * d + y, c), FloorMod(x, FloorDiv(c, d)) * d + y, digits},
      {FloorDiv(x, c) * c + FloorMod(x, c), x, {Proved(Lt(zero, c))}},

      // Choices.
      {Min(x, y), x, {Proved(Le(x, y))}},
      {Min(x, y), y, {Proved(Le(y, x))}},
      {Max(x, y), y, {Proved(Le(x, y))}},
      {Max(x, y), x, {Proved(Le(y, x))}},
      {Lazy(yes, a, b), a},
      {Lazy(no, a, b), b},
      {Expr(Select{yes, a, b}), a},
      {Expr(Select{no, a, b}), b},
      {Expr(Select{Splat(yes), vector_a, vector_b}), vector_a},
      {Expr(Select{Splat(no), vector_a, vector_b}), vector_b},

      // Logic.
      {Op(kAnd, yes, p), p},
      {Op(kAnd, p, yes), p},
      {Op(kAnd, no, p), no},
      {Op(kAnd, p, no), no},
      {Op(kOr, no, p), p},
      {Op(kOr, p, no), p},
      {Op(kOr, yes, p), yes},
      {Op(kOr, p, yes), yes},
      {Expr(Not{Expr(Not{p})}), p},
      {Likely(yes), yes},
      {Likely(no), no},

      // Arithmetic moves inside vectors, so that contiguous accesses show.
      {RampOf(x, zero), Splat(x)},
      {RampOf(x, y) + RampOf(z, w), RampOf(x + z, y + w)},
      {RampOf(x, y) + Splat(z), RampOf(x + z, y)},
      {Splat(z) + RampOf(x, y), RampOf(z + x, y)},
      {RampOf(x, y) - RampOf(z, w), RampOf(x - z, y - w)},
      {RampOf(x, y) - Splat(z), RampOf(x - z, y)},
      {Splat(z) - RampOf(x, y), RampOf(z - x, zero - y)},
      {RampOf(x, y) * Splat(z), RampOf(x * z, y * z)},
      {Splat(z) * RampOf(x, y), RampOf(z * x, z * y)},
      {cast(Splat(a)), Splat(cast(a))},
      {cast(RampOf(x, y)), RampOf(cast(x), cast(y)), {Narrows()}},
  };
  for (const BinaryOp op : {kAdd, kSub, kMul, kDiv, kMod, kFloorDiv, kFloorMod, kMin, kMax, kEq,
                            kNe, kLt, kLe, kGt, kGe}) {
    rules.push_back({Op(op, Splat(a), Splat(b)), Splat(Op(op, a, b))});
    if (!IsComparison(op)) continue;
    rules.push_back({Op(op, x, y), yes, {Proved(Op(op, x, y))}});
    rules.push_back({Op(op, x, y), no, {Proved(Negated(Op(op, x, y)))}});
  }
  // The bounds of a chain of clamped stencils would otherwise gain a clamp for each.
  for (const BinaryOp step : {kAdd, kSub}) {
    const Expr moved = Op(step, x, c);
    const Expr edge = Op(step, y, c);
    rules.push_back({Min(Op(step, Min(x, y), c), w),
                     Min(moved, w),
                     {Exact(moved), Exact(edge), Proved(Le(w, edge))}});
    rules.push_back({Max(Op(step, Max(x, y), c), w),
                     Max(moved, w),
                     {Exact(moved), Exact(edge), Proved(Le(edge, w))}});
  }
  for (const BinaryOp op : {kAnd, kOr})
    rules.push_back({Op(op, Splat(p), Splat(q)), Splat(Op(op, p, q))});
  rules.push_back({x, k, {Known(x)}});
  return rules;
}

}  // namespace tenon
