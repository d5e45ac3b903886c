#include "tenon/analysis/dependence/algebra.h"

#include <array>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <optional>
#include <utility>

#include "absl/algorithm/container.h"
#include "tenon/analysis/arith/affine_form.h"
#include "tenon/analysis/arith/interval.h"
#include "tenon/analysis/arith/relax.h"
#include "tenon/analysis/arith/simplifier.h"
#include "tenon/analysis/dependence/digits.h"
#include "tenon/ir/build.h"
#include "tenon/ir/data_type.h"
#include "tenon/ir/equality.h"
#include "tenon/ir/operation.h"
#include "tenon/ir/rewrite.h"
#include "tenon/ir/visit.h"
#include "tenon/support/lists.h"

namespace tenon {
namespace {

// Each iteration costs a whole query, so a longer loop is left undecided to save compile time.
constexpr int64_t kMaxIterationsTried = 16;

// The values that must equal those of `other` for the two to overlap, or null if incomparable.
std::optional<std::vector<Expr>> Coordinates(const Access& access, const Access& other) {
  const auto unit = [](const Access& a) { return a.buffer ? a.buffer->dtype : a.unit; };
  if (unit(access) != unit(other) || unit(access) == kVoid) return std::nullopt;
  if (!access.buffer) return std::vector{CastTo(kInt64, access.offset)};
  const std::vector<Expr>& strides = access.buffer->strides;
  const bool may_overlap = !strides.empty() && absl::c_all_of(strides, [](const Expr& e) {
    return AsInt(e).has_value();
  });
  return may_overlap || access.buffer != other.buffer
             ? std::vector{OffsetOf(access.buffer, access.indices)}
             : access.indices;
}

// Whether the access cannot happen while `divisor` is 0, as when that is a factor of a loop's
// extent.
bool RulesOutZero(const Expr& divisor, Access access, Analyzer& analyzer) {
  if (analyzer.BoundsOf(divisor).low > 0) return true;
  if (const Binary* product = AsBinary(divisor, BinaryOp::kMul))
    return RulesOutZero(product->a, access, analyzer) && RulesOutZero(product->b, access, analyzer);
  const auto with_zero = [&](const Expr& part) {
    return StructurallyEqual(part, divisor) ? IntConstant(part.type(), 0) : part;
  };
  RewriteAccess(
      access, [&](const Expr& expr) { return Simplify(RewriteExprs(expr, with_zero), analyzer); });
  return absl::c_any_of(access.conditions, IsFalse) ||
         absl::c_any_of(access.loops, [&](const Varying& loop) {
           return loop.range.min && analyzer.BoundsOf(loop.range.extent).high <= 0;
         });
}

// Drops each `// 1` and `% 1`, which the fusion of a loop of one iteration leaves behind.
Expr WithoutUnitDivisions(const Expr& index) {
  return RewriteEach<Binary>(index, [](const Binary& e, const Expr& same) {
    return IsInt(e.b, 1) ? Fold(e.op, e.a, e.b) : same;
  });
}

// What follows if two accesses overlap. `twins` maps each loop variable of the first run to its
// copy in the second, and a value "changes" if it differs between the runs.
class OverlapFacts {
 public:
  OverlapFacts(const VarMap& twins, Analyzer& analyzer) : twins_(twins), analyzer_(analyzer) {}

  AffineForm FormOf(const Expr& index) const {
    // Arithmetic on indices alone does not overflow; on data it may.
    return IsPure(index) && index.type() == kInt64 ? analyzer_.WrappingFormOf(index)
                                                   : analyzer_.FormOf(index);
  }
  AffineForm Change(const Expr& expr) const {
    return FormOf(Substitute(expr, twins_)) - FormOf(expr);
  }

  void AssumeNonNegative(const AffineForm& form) { facts_.push_back(form); }
  void AssumeZero(const AffineForm& form) { facts_.insert(facts_.end(), {form, form * -1}); }

  bool MayChange(const Expr& expr) const {
    if (IsKnownSame(expr)) return false;
    return absl::c_any_of(std::array{1, -1}, [&](int direction) {
      std::vector<AffineForm> system = facts_;
      system.push_back(Change(expr) * direction + -1);
      return !analyzer_.RulesOut(std::move(system));
    });
  }

  // Each variable that is proved not to change becomes a fact for the next.
  bool MayChangeAny(const std::vector<Var>& vars) const {
    OverlapFacts more = *this;
    return absl::c_any_of(vars, [&](const Var& var) {
      if (!twins_.contains(var) || more.MayChange(var)) return true;
      more.AssumeZero(Change(var));
      return false;
    });
  }

  // For equal indices that are written differently: the sum of the terms that they share changes by
  // no more than the other terms can make up for.
  void AssumeEqual(const Expr& here, const Expr& there, const Access& access) {
    if (!IsPure(here) || !IsPure(there) || here.type() != kInt64 || there.type() != kInt64) return;
    const AffineForm first = FormOf(WithoutUnitDivisions(here));
    const AffineForm second = FormOf(WithoutUnitDivisions(there));
    if (!first.valid() || !second.valid()) return;
    AffineForm shared;
    AffineForm rest = second - first;
    for (const auto& [atom, coefficient] : first.terms()) {
      if (second.CoefficientOf(Substitute(atom, twins_)) != coefficient) continue;
      shared.Add(AffineForm(atom), coefficient);
      rest.Add(Change(atom), -coefficient);
    }
    if (shared.valid()) AssumeSame(shared.ToExpr(kInt64), access, analyzer_.BoundsOf(rest));
  }

  // Assumes that `expr` changes by at most `slack`. As with the digits of a number, a term cannot
  // change if the smaller terms together cannot make up for one step of it.
  void AssumeSame(const Expr& expr, const Access& access,
                  const Interval& slack = Interval::Point(0)) {
    const AffineForm form = FormOf(expr);
    if (!form.valid()) return;
    std::vector<AffineForm::Term> terms = Without(form.terms(), [&](const AffineForm::Term& term) {
      return Substitute(term.atom, twins_) == term.atom;
    });
    if (slack.low == 0 && slack.high == 0 && AssumeSameRowAndColumn(terms, expr.type(), access))
      return;
    absl::c_stable_sort(terms, [](const auto& a, const auto& b) {
      return std::abs(a.coefficient) > std::abs(b.coefficient);
    });
    for (auto term = terms.begin(); term != terms.end(); ++term) {
      Interval carry = slack;
      for (auto lower = term + 1; lower != terms.end(); ++lower)
        carry = carry + analyzer_.BoundsOf(Change(lower->atom) * lower->coefficient);
      const int64_t step = std::abs(term->coefficient);
      if (carry.low <= -step || carry.high >= step) break;
      if (IsKnownSame(term->atom)) continue;
      same_.push_back(term->atom);
      AssumeZero(Change(term->atom));
    }
    const auto is_fixed_and_nonzero = [&](const Expr& divisor) {
      return Substitute(divisor, twins_) == divisor && IsPure(divisor) &&
             RulesOutZero(divisor, access, analyzer_);
    };
    for (const Expr& dividend : DividendsDeterminedBy(same_, is_fixed_and_nonzero)) {
      if (IsKnownSame(dividend)) continue;
      same_.push_back(dividend);
      AssumeZero(Change(dividend));
      AssumeSame(dividend, access);
    }
  }

  // An index that wraps round, and changes by less than one turn, does not change at all.
  void AssumeWrapsSame() {
    VarMap moving = twins_;
    absl::erase_if(moving, [&](const auto& twin) { return IsKnownSame(twin.first); });
    for (const Expr& known : std::vector(same_)) {
      const Binary* wrap = AsBinary(known, BinaryOp::kFloorMod);
      if (wrap == nullptr || !IsPure(known) || known.type() != kInt64 ||
          Substitute(wrap->b, moving) != wrap->b)
        continue;
      const AffineForm change = FormOf(Substitute(wrap->a, moving)) - FormOf(wrap->a);
      const AffineForm most = FormOf(wrap->b) + -1;
      if (analyzer_.ProvesNonNegative(most - change) && analyzer_.ProvesNonNegative(most + change))
        AssumeZero(change);
    }
  }

 private:
  // For `row * width + column`, with a symbolic width that the column stays below.
  bool AssumeSameRowAndColumn(const std::vector<AffineForm::Term>& terms, DataType type,
                              const Access& access) {
    AffineForm sum;
    for (const auto& [atom, coefficient] : terms) sum.Add(AffineForm(atom), coefficient);
    for (const auto& [atom, coefficient] : terms) {
      const Binary* product = AsBinary(atom, BinaryOp::kMul);
      if (product == nullptr || coefficient != 1) continue;
      const bool is_first_fixed = Substitute(product->a, twins_) == product->a;
      const Expr& width = is_first_fixed ? product->a : product->b;
      const Expr column = (sum - AffineForm(atom)).ToExpr(type);
      const auto is_inside = [&](const Expr& each) {
        return analyzer_.ProvesNonNegative(FormOf(each)) &&
               analyzer_.ProvesNonNegative(FormOf(width) - FormOf(each) + -1);
      };
      if (Substitute(width, twins_) != width || !IsPure(width) || !is_inside(column) ||
          !is_inside(Substitute(column, twins_)))
        continue;
      for (const Expr& part : {is_first_fixed ? product->b : product->a, column}) {
        AssumeZero(Change(part));
        AssumeSame(part, access);
      }
      return true;
    }
    return false;
  }

  bool IsKnownSame(const Expr& expr) const {
    return absl::c_any_of(same_, [&](const Expr& known) { return StructurallyEqual(known, expr); });
  }

  const VarMap& twins_;
  Analyzer& analyzer_;
  std::vector<AffineForm> facts_;
  std::vector<Expr> same_;
};

}  // namespace

bool MayOverlapByAlgebra(const Access& first, Access second, const RunPair& runs,
                         Analyzer& analyzer) {
  const std::optional<std::vector<Expr>> here = Coordinates(first, second);
  if (!here) return true;
  VarMap twins;
  for (Varying& loop : second.loops) {
    if (absl::c_linear_search(runs.same, loop.var)) continue;
    const Var twin(loop.var.name(), loop.var.type());
    twins[std::exchange(loop.var, twin)] = twin;
  }
  RewriteAccess(second, [&](const Expr& expr) { return Substitute(expr, twins); });
  const Analyzer::Scope scope(analyzer);
  AssumeAll(first.loops, first.conditions, analyzer);
  AssumeAll(second.loops, second.conditions, analyzer);

  OverlapFacts overlap(twins, analyzer);
  const std::vector<Expr> there = *Coordinates(second, first);
  for (size_t d = 0; d < there.size(); ++d) {
    overlap.AssumeZero(overlap.FormOf((*here)[d]) - overlap.FormOf(there[d]));
    if (StructurallyEqual(Substitute((*here)[d], twins), there[d])) {
      overlap.AssumeSame((*here)[d], first);
    } else {
      overlap.AssumeEqual((*here)[d], there[d], first);
    }
  }
  overlap.AssumeWrapsSame();
  if (twins.contains(runs.later)) {
    if (!overlap.MayChange(runs.later)) return false;
    overlap.AssumeNonNegative(overlap.Change(runs.later) + -1);
  }
  return overlap.MayChangeAny(runs.one_differs);
}

bool MayOverlapInSomeIteration(const Access& first, const Access& second, const RunPair& runs,
                               Analyzer& analyzer) {
  return absl::c_all_of(first.loops, [&](const Varying& loop) {
    const int64_t extent = AsInt(loop.range.extent).value_or(INT64_MAX);
    if (extent > kMaxIterationsTried || !absl::c_linear_search(runs.same, loop.var)) return true;
    for (int64_t i = 0; i < extent; ++i) {
      std::array<Access, 2> pair = {first, second};
      for (Access& access : pair)
        RewriteAccess(access, [&](const Expr& expr) {
          return Simplify(Substitute(expr, {{loop.var, loop.range.min + i}}), analyzer);
        });
      if (MayOverlapByAlgebra(pair[0], pair[1], runs, analyzer)) return true;
    }
    return false;
  });
}

}  // namespace tenon
