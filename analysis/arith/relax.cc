#include "tenon/analysis/arith/relax.h"

#include <cstdint>
#include <cstdlib>
#include <ranges>
#include <utility>

#include "absl/algorithm/container.h"
#include "tenon/analysis/arith/affine_form.h"
#include "tenon/analysis/arith/interval.h"
#include "tenon/analysis/arith/simplifier.h"
#include "tenon/ir/build.h"
#include "tenon/ir/data_type.h"
#include "tenon/ir/operation.h"
#include "tenon/ir/visit.h"
#include "tenon/support/lists.h"

namespace tenon {
namespace {

// Bounds grow with each loop whose range depends on an outer one. A larger bound is dropped, which
// trades precision for compile time.
constexpr int kMaxBoundNodes = 500;

// Removes one variable from a bound.
class Eliminator {
 public:
  Eliminator(const Var& var, Extremes values, const Analyzer& analyzer)
      : var_(var), values_(std::move(values)), analyzer_(analyzer) {}

  Expr Bound(const Expr& expr, bool upper) const {
    if (!expr || !Mentions(expr, var_)) return expr;
    const AffineForm form = analyzer_.WrappingFormOf(expr);
    if (!form.valid()) return Expr();
    AffineForm bound(form.constant());
    for (const auto& [atom, coefficient] : form.terms()) {
      const Expr end = AtomBound(atom, upper == (coefficient > 0), expr.type());
      if (!end) return Expr();
      bound.Add(analyzer_.WrappingFormOf(end), coefficient);
    }
    return bound.valid() ? bound.ToExpr(expr.type()) : Expr();
  }

 private:
  Expr AtomBound(const Expr& atom, bool upper, DataType index_type) const {
    if (!Mentions(atom, var_)) return atom;
    // A part of another type is data, such as a hash, and wraps.
    const bool is_index = atom == var_ || atom.type() == index_type;
    if (Expr bound = is_index ? MonotoneBound(atom, upper) : Expr()) return bound;
    const Interval bounds = analyzer_.BoundsOf(atom);
    const int64_t end = upper ? bounds.high : bounds.low;
    // A bound near a type's own limit is true, but no use as the size of anything.
    if (std::abs(static_cast<double>(end)) < INT32_MAX / 2) return IntConstant(atom.type(), end);
    const Binary* remainder = AsBinary(atom, BinaryOp::kFloorMod);
    const bool has_fixed_divisor = is_index && remainder != nullptr &&
                                   !Mentions(remainder->b, var_) &&
                                   analyzer_.BoundsOf(remainder->b).low >= 0;
    return upper && has_fixed_divisor ? Max(remainder->b - 1, IntConstant(atom.type(), 0)) : Expr();
  }

  Expr MonotoneBound(const Expr& atom, bool upper) const {
    if (atom == var_) return upper ? values_.high : values_.low;
    const auto* binary = atom.As<Binary>();
    if (binary == nullptr) return Expr();
    const auto nonnegative = [&](const Expr& e) {
      return !Mentions(e, var_) && analyzer_.BoundsOf(e).low >= 0;
    };
    const bool picks = binary->op == BinaryOp::kMin || binary->op == BinaryOp::kMax;
    const bool scales =
        (binary->op == BinaryOp::kMul && (nonnegative(binary->a) || nonnegative(binary->b))) ||
        (binary->op == BinaryOp::kFloorDiv && nonnegative(binary->b));
    const auto may_wrap = [&](const Expr& e) {
      return e.type() != kInt32 && Mentions(e, var_) && !Var::From(e) &&
             !analyzer_.BoundsOf(e).FitsIn(e.type());
    };
    if ((!picks && !scales) || may_wrap(binary->a) || may_wrap(binary->b)) return Expr();
    const Expr a = Bound(binary->a, upper);
    const Expr b = Bound(binary->b, upper);
    if (a && b) return Fold(binary->op, a, b);
    return picks && upper == (binary->op == BinaryOp::kMin) ? (a ? a : b) : Expr();
  }

  const Var& var_;
  Extremes values_;
  const Analyzer& analyzer_;
};

// Tightens one end, which may be unknown so far.
void Tighten(Expr& end, const Expr& bound, bool upper) {
  end = !end ? bound : upper ? Min(end, bound) : Max(end, bound);
}

bool MentionsLoop(const AffineForm& form, const std::vector<Var>& vars) {
  return absl::c_any_of(form.terms(),
                        [&](const AffineForm::Term& term) { return MentionsAny(term.atom, vars); });
}

Extremes ValuesOf(const Varying& loop, const std::vector<Var>& vars,
                  const std::vector<AffineForm>& slacks) {
  Extremes values;
  if (loop.range.min) values = {loop.range.min, loop.range.min + loop.range.extent - 1};
  const DataType type = loop.var.type();
  for (const AffineForm& slack : slacks) {
    const int64_t coefficient = slack.CoefficientOf(loop.var);
    const AffineForm rest = slack - AffineForm(loop.var) * coefficient;
    if (coefficient == 0 || !type.is_signed() || MentionsLoop(rest, vars)) continue;
    const Expr most = FloorDiv(rest.ToExpr(type), IntConstant(type, std::abs(coefficient)));
    Tighten(coefficient < 0 ? values.high : values.low, coefficient < 0 ? most : most * -1,
            coefficient < 0);
  }
  return values;
}

}  // namespace

bool HasPureRange(const Varying& loop) {
  return loop.range.min && IsPure(loop.range.min) && IsPure(loop.range.extent);
}

void AssumeAll(const std::vector<Varying>& loops, const std::vector<Expr>& conditions,
               Analyzer& analyzer) {
  for (const auto& [var, range] : loops) {
    if (range.min) analyzer.AssumeLoop(var, range);
  }
  for (const Expr& condition : conditions) analyzer.Assume(condition);
}

Extremes Relax(const Expr& index, const std::vector<Varying>& loops,
               const std::vector<Expr>& conditions, Analyzer& analyzer) {
  const std::vector<Var> vars = Map(loops, &Varying::var);
  if (!MentionsAny(index, vars)) return {index, index};

  Extremes extremes;
  {
    const Analyzer::Scope scope(analyzer);
    AssumeAll(loops, {}, analyzer);
    std::vector<AffineForm> slacks;
    // Simplifying the index drops a loop of one iteration, so the conditions must lose it too.
    VarMap single;
    for (const auto& [var, range] : loops) {
      if (range.min && IsInt(range.extent, 1) && AsInt(range.min)) single[var] = range.min;
    }
    for (const Expr& written : conditions) {
      const Expr condition = Substitute(written, single);
      const Binary* equal = AsBinary(condition, BinaryOp::kEq);
      const auto* negation = condition.As<Not>();
      for (const Expr& part : equal ? std::vector{Le(equal->a, equal->b), Le(equal->b, equal->a)}
                                    : std::vector{negation ? negation->value : condition}) {
        if (const auto slack = analyzer.SlackOf(part))
          slacks.push_back(negation ? *slack * -1 + -1 : *slack);
      }
    }
    extremes.low = extremes.high = Simplify(index, analyzer);
    const AffineForm form = analyzer.WrappingFormOf(extremes.low);
    for (const Varying& loop : std::views::reverse(loops)) {
      const Eliminator eliminator(loop.var, ValuesOf(loop, vars, slacks), analyzer);
      extremes = {eliminator.Bound(extremes.low, false), eliminator.Bound(extremes.high, true)};
      for (Expr* end : {&extremes.low, &extremes.high}) {
        if (CountNodes(*end) > kMaxBoundNodes) *end = Expr();
      }
    }
    // The guard of a loop that was fused and then split bounds a dividend as a whole.
    for (const auto& [atom, coefficient] : form.terms()) {
      const Binary* quotient = AsBinary(atom, BinaryOp::kFloorDiv);
      if (quotient == nullptr || slacks.empty() || coefficient < 1 ||
          AsInt(quotient->b).value_or(0) < 1 || atom.type() != index.type() ||
          !MentionsAny(atom, vars))
        continue;
      const AffineForm rest = form - AffineForm(atom) * coefficient;
      const Expr most =
          MentionsLoop(rest, vars) ? Expr() : Relax(quotient->a, loops, conditions, analyzer).high;
      if (most && AsInt(most))
        Tighten(extremes.high,
                rest.ToExpr(index.type()) + FloorDiv(most, quotient->b) * coefficient, true);
    }
    // A condition may bound the index as a whole, as the guard of a split loop does.
    for (const AffineForm& slack : slacks) {
      for (const bool upper : {false, true}) {
        const AffineForm bound = form + slack * (upper ? 1 : -1);
        if (!bound.valid() || MentionsLoop(bound, vars) || !index.type().is_signed()) continue;
        Tighten(upper ? extremes.high : extremes.low, bound.ToExpr(index.type()), upper);
      }
    }
  }
  for (Expr* end : {&extremes.low, &extremes.high}) {
    if (*end) *end = Simplify(*end, analyzer);
  }
  return extremes;
}

Extremes Union(const Extremes& a, const Extremes& b, Analyzer& analyzer) {
  const auto pick = [&](const Expr& x, const Expr& y, bool upper) {
    if (!x || !y) return Expr();
    const AffineForm gap = analyzer.WrappingFormOf(x) - analyzer.WrappingFormOf(y);
    if (gap.valid() && gap.is_constant()) return (gap.constant() >= 0) == upper ? x : y;
    const DataType type = x.type() == y.type() ? x.type() : kInt64;
    const Expr both = Simplify(
        Fold(upper ? BinaryOp::kMax : BinaryOp::kMin, CastTo(type, x), CastTo(type, y)), analyzer);
    return CountNodes(both) > kMaxBoundNodes ? Expr() : both;
  };
  return {pick(a.low, b.low, false), pick(a.high, b.high, true)};
}

std::optional<Clamp> MatchClamp(const Expr& expr, const std::vector<Var>& moving) {
  const auto* e = expr.As<Binary>();
  if (e == nullptr || (e->op != BinaryOp::kMin && e->op != BinaryOp::kMax)) return std::nullopt;
  const bool is_first = MentionsAny(e->a, moving);
  if (is_first == MentionsAny(e->b, moving)) return std::nullopt;
  return Clamp{is_first ? e->a : e->b, is_first ? e->b : e->a, e->op == BinaryOp::kMin};
}

}  // namespace tenon
