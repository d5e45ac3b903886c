#include "tenon/analysis/arith/analyzer.h"

#include <algorithm>
#include <cstdlib>
#include <numeric>
#include <ranges>

#include "absl/algorithm/container.h"
#include "absl/container/inlined_vector.h"
#include "tenon/ir/build.h"
#include "tenon/ir/data_type.h"
#include "tenon/ir/operation.h"
#include "tenon/ir/rewrite.h"
#include "tenon/ir/visit.h"

namespace tenon {
namespace {

// No run lasts this many iterations of one loop, whatever its extent says.
constexpr int64_t kMaxIterations = int64_t{1} << 52;
// Limits on one elimination. Larger ones prove more, at a steep cost in compile time.
constexpr size_t kMaxAtoms = 48;
constexpr size_t kMaxTerms = 16;
constexpr size_t kMaxCaseSplits = 4;
// The budget of BudgetFor, in the solver's units, which trades simplifications for compile time.
// Most expressions need no elimination, and what they save is kept for the few that need much.
constexpr int64_t kWorkPerExpression = 500;
constexpr int64_t kMostWorkSaved = 100'000;

bool IsScalarInteger(const Expr& expr) {
  return expr.type().is_integer() && !expr.type().is_vector();
}

bool IsSum(const Expr& expr) {
  const auto* binary = expr.As<Binary>();
  return binary != nullptr && binary->op <= BinaryOp::kMul;
}

// A long form, such as a sum of many sizes, skips elimination: one fact must prove it alone.
bool IsLong(const AffineForm& form) { return form.terms().size() > kMaxTerms; }

bool BearsOn(const AffineForm& fact, const Expr& atom) {
  const auto is_its_remainder = [&](const AffineForm::Term& term) {
    return AsBinary(term.atom, BinaryOp::kFloorMod) && Mentions(term.atom, Var::From(atom));
  };
  return fact.CoefficientOf(atom) != 0 ||
         (Var::From(atom) && absl::c_any_of(fact.terms(), is_its_remainder));
}

}  // namespace

Analyzer::Analyzer(const PrimFunc& func) {
  for (const Var& size : func.sizes) Narrow(size, {0, kMaxSize});
  for (const Param& param : func.params) {
    if (!param.buffer) continue;
    for (const Expr& extent : param.buffer->shape) {
      const AffineForm form = FormOf(extent);
      AssumeNonNegative(form);
      if (BoundsOf(form).high > kMaxSize) AssumeNonNegative(form * -1 + kMaxSize);
    }
  }
}

Analyzer::Scope::Scope(Analyzer& analyzer)
    : analyzer_(analyzer), facts_(analyzer.facts_.size()), changes_(analyzer.changes_.size()) {}

Analyzer::Scope::~Scope() {
  analyzer_.facts_.resize(facts_);
  for (auto& changes = analyzer_.changes_; changes.size() > changes_; changes.pop_back()) {
    analyzer_.bounds_[changes.back().first] = changes.back().second;
  }
}

void Analyzer::Narrow(const Var& var, const Interval& bounds) {
  const Interval known = BoundsOf(var);
  changes_.emplace_back(var, known);
  bounds_[var] = Intersection(known, bounds);
}

void Analyzer::AssumeNonNegative(const AffineForm& form) {
  if (!form.valid() || BoundsOf(form).low >= 0) return;
  if (!absl::c_all_of(form.terms(), [](const AffineForm::Term& term) { return IsPure(term.atom); }))
    return;
  // Each variable gets a bound from the interval of all the other terms.
  const std::vector<AffineForm::Term>& terms = form.terms();
  const auto bounds_of = [&](size_t n) {
    return BoundsOf(terms[n].atom) * Interval::Point(terms[n].coefficient);
  };
  absl::InlinedVector<Interval, 8> after(terms.size(), Interval::Point(0));
  for (size_t n = terms.size(); n-- > 1;) after[n - 1] = after[n] + bounds_of(n);
  Interval before = Interval::Point(form.constant());
  for (size_t n = 0; n < terms.size(); before = before + bounds_of(n++)) {
    const auto& [atom, coefficient] = terms[n];
    const Var var = Var::From(atom);
    const Interval rest = before + after[n];
    if (!var || !rest.has_high()) continue;
    const int64_t most = FloorQuotient(rest.high, std::abs(coefficient));
    Narrow(var, coefficient > 0 ? Interval{.low = -most} : Interval{.high = most});
  }
  if (BoundsOf(form).low < 0) facts_.push_back(form);
}

void Analyzer::BudgetFor(int64_t expressions) {
  solver_.Allow(expressions * kWorkPerExpression, kMostWorkSaved);
}

void Analyzer::Assume(const Expr& condition) { Assume(condition, true); }

void Analyzer::Assume(const Expr& condition, bool value) {
  if (!condition || condition.type() != kBool) return;
  if (const auto* negation = condition.As<Not>()) return Assume(negation->value, !value);
  if (const Call* hint = AsCall(condition, Intrinsic::kLikely)) return Assume(hint->args[0], value);
  if (const std::optional<AffineForm> slack = SlackOf(condition)) {
    return AssumeNonNegative(value ? *slack : *slack * -1 + -1);
  }
  if (const Binary* both = AsBinary(condition, value ? BinaryOp::kAnd : BinaryOp::kOr)) {
    Assume(both->a, value);
    Assume(both->b, value);
  }
  const Binary* equal = AsBinary(condition, value ? BinaryOp::kEq : BinaryOp::kNe);
  if (equal != nullptr && IsScalarInteger(equal->a)) {
    const AffineForm difference = FormOf(equal->a) - FormOf(equal->b);
    AssumeNonNegative(difference);
    AssumeNonNegative(difference * -1);
  }
}

void Analyzer::AssumeLoop(const Var& var, const Range& range) {
  const Interval steps{0, std::clamp<int64_t>(BoundsOf(range.extent).high, 1, kMaxIterations) - 1};
  const Interval values = BoundsOf(range.min) + steps;
  // A narrow variable that might wrap has no known range. An int64 index never wraps.
  if (var.type() != kInt64 && !values.FitsIn(var.type())) return;
  Narrow(var, values);
  const AffineForm step = AffineForm(var) - FormOf(range.min);
  AssumeNonNegative(step);
  AssumeNonNegative(FormOf(range.extent) - step + -1);
}

void Analyzer::AssumeLet(const Var& var, const Expr& value) {
  if (var.type().is_integer()) Narrow(var, BoundsOf(value));
}

void Analyzer::Enter(const Stmt& parent, const Stmt& child) {
  if (const auto* loop = parent.As<For>()) {
    AssumeLoop(loop->var, {loop->min, loop->extent});
  } else if (const auto* branch = parent.As<If>()) {
    Assume(branch->condition, child == branch->then_body);
  } else if (const auto* block = parent.As<Block>(); block != nullptr && child == block->body) {
    // An axis's declared domain is only a claim, so it is not assumed. Nothing is assumed in the
    // initializer, which also runs at points that get no update.
    Assume(block->predicate);
    for (const BlockAxis& axis : block->axes) {
      AssumeLet(axis.var, axis.value);
      Assume(Eq(axis.var, axis.value));
    }
  }
}

void Analyzer::Pass(const Stmt& stmt) {
  if (const auto* let = stmt.As<LetStmt>()) AssumeLet(let->var, let->value);
  if (const auto* check = stmt.As<Assert>()) Assume(check->condition);
}

AffineForm Analyzer::WrappingFormOf(const Expr& expr,
                                    absl::FunctionRef<AffineForm(const Expr&)> form_of_atom) const {
  if (const std::optional<int64_t> constant = AsInt(expr)) return AffineForm(*constant);
  if (const auto* cast = expr.As<Cast>(); cast != nullptr && cast->value.type().is_integer()) {
    AffineForm form = WrappingFormOf(cast->value, form_of_atom);
    const DataType from = cast->value.type();
    if (!form.valid() || cast->type.bits <= from.bits || BoundsOf(form).FitsIn(from)) return form;
    return AffineForm(form.ToExpr(from));
  }
  if (!IsSum(expr)) return form_of_atom(expr);
  const Binary& binary = *expr.As<Binary>();
  AffineForm a = WrappingFormOf(binary.a, form_of_atom);
  const AffineForm b = WrappingFormOf(binary.b, form_of_atom);
  if (binary.op != BinaryOp::kMul || !a.valid() || !b.valid()) {
    a.Add(b, binary.op == BinaryOp::kSub ? -1 : 1);
    return a;
  }
  if (a.is_constant() || b.is_constant())
    return a.is_constant() ? b * a.constant() : a * b.constant();
  return AffineForm(a.ToExpr(expr.type()) * b.ToExpr(expr.type()));
}

AffineForm Analyzer::WrappingFormOf(const Expr& expr) const {
  return WrappingFormOf(expr, [](const Expr& atom) { return AffineForm(atom); });
}

AffineForm Analyzer::FormOf(const Expr& expr) const {
  AffineForm form = WrappingFormOf(expr);
  if (!form.valid()) return AffineForm(expr);
  if (form.terms().size() == 1 && form.constant() == 0 && form.terms()[0].coefficient == 1 &&
      form.terms()[0].atom.type() == expr.type()) {
    return form;
  }
  return BoundsOf(form).FitsIn(expr.type()) ? form : AffineForm(expr);
}

Interval Analyzer::BoundsOf(const AffineForm& form) const {
  if (!form.valid()) return {};
  Interval sum = Interval::Point(form.constant());
  for (const auto& [atom, coefficient] : form.terms())
    sum = sum + BoundsOf(atom) * Interval::Point(coefficient);
  return sum;
}

Interval Analyzer::BoundsOf(const Expr& expr) const {
  const Interval all = Interval::OfType(expr.type());
  if (expr.As<Variable>()) {
    const auto found = bounds_.find(expr);
    return found == bounds_.end() ? all : found->second;
  }
  const Interval bounds = AtomBounds(expr);
  const bool may_wrap = IsSum(expr) || expr.As<Ramp>() ||
                        (expr.As<Cast>() && expr.type().bits <= expr.As<Cast>()->value.type().bits);
  const bool inside = bounds.low >= all.low && bounds.high <= all.high;
  return (may_wrap ? bounds.FitsIn(expr.type()) : inside) ? bounds : all;
}

Interval Analyzer::AtomBounds(const Expr& atom) const {
  if (const std::optional<int64_t> constant = AsInt(atom))
    return Interval::Point(*constant) + Interval::Point(0);
  if (const auto* e = atom.As<Binary>(); e != nullptr && e->a.type().is_integer())
    return BinaryBounds(*e);
  if (const auto* e = atom.As<Call>()) return CallBounds(*e);
  if (const auto* e = atom.As<Select>()) return Hull(BoundsOf(e->if_true), BoundsOf(e->if_false));
  if (const auto* e = atom.As<Broadcast>()) return BoundsOf(e->value);
  if (const auto* e = atom.As<Ramp>())
    return BoundsOf(e->base) + BoundsOf(e->stride) * Interval{0, e->lanes - 1};
  if (const auto* e = atom.As<Cast>(); e != nullptr && !e->value.type().is_float())
    return BoundsOf(e->value);
  return {};
}

Interval Analyzer::BinaryBounds(const Binary& binary) const {
  if (IsComparison(binary.op)) return {0, 1};
  const Interval a = BoundsOf(binary.a);
  const Interval b = BoundsOf(binary.b);
  switch (binary.op) {
    case BinaryOp::kAdd:
      return a + b;
    case BinaryOp::kSub:
      return a + b * Interval::Point(-1);
    case BinaryOp::kMul:
      return a * b;
    case BinaryOp::kMin:
      return {std::min(a.low, b.low), std::min(a.high, b.high)};
    case BinaryOp::kMax:
      return {std::max(a.low, b.low), std::max(a.high, b.high)};
    case BinaryOp::kFloorDiv:
      return FloorQuotients(a, b);
    case BinaryOp::kDiv:
      return a.low >= 0 && b.low >= 0 ? FloorQuotients(a, b) : Interval();
    case BinaryOp::kMod:
      return a.low >= 0 && b.low >= 0 ? FloorRemainders(a, b) : Hull(b, b * Interval::Point(-1));
    default:
      break;
  }
  const int64_t divisor = AsInt(binary.b).value_or(0);
  if (divisor <= 0 || !IsScalarInteger(binary.a) || !IsSum(binary.a)) return FloorRemainders(a, b);
  // A dividend that moves in steps reaches only some remainders.

  const Binary& sum = *binary.a.As<Binary>();
  const Binary* product =
      AsBinary(AsInt(sum.b) && sum.op == BinaryOp::kAdd ? sum.a : binary.a, BinaryOp::kMul);
  if (product == nullptr || !AsInt(product->b) || a == Interval::OfType(binary.a.type()))
    return FloorRemainders(a, b);
  const int64_t step = std::gcd(FloorRemainder(*AsInt(product->b), divisor), divisor);
  const int64_t first = sum.op == BinaryOp::kAdd ? FloorRemainder(*AsInt(sum.b), step) : 0;
  return Intersection(FloorRemainders(a, b), {first, divisor - step + first});
}

Interval Analyzer::CallBounds(const Call& call) const {
  switch (call.callee) {
    case Intrinsic::kIfThenElse:
      return Hull(BoundsOf(call.args[1]), BoundsOf(call.args[2]));
    case Intrinsic::kPopcount:
    case Intrinsic::kClz:
      return {0, call.type.bits};
    case Intrinsic::kBitwiseAnd: {
      Interval bounds;
      for (const Expr& arg : call.args) {
        if (const Interval mask = BoundsOf(arg); mask.low >= 0)
          bounds = Intersection(bounds, {0, mask.high});
      }
      return bounds;
    }
    case Intrinsic::kShiftRight: {
      const int64_t count = AsInt(call.args[1]).value_or(-1);
      if (count < 0 || count > 62) return Hull(BoundsOf(call.args[0]), Interval::Point(0));
      return FloorQuotients(BoundsOf(call.args[0]), Interval::Point(int64_t{1} << count));
    }
    default:
      return {};
  }
}

std::optional<AffineForm> Analyzer::SlackOf(const Expr& condition) const {
  const auto* binary = condition.As<Binary>();
  if (binary == nullptr || binary->op < BinaryOp::kLt || binary->op > BinaryOp::kGe ||
      !IsScalarInteger(binary->a)) {
    return std::nullopt;
  }
  const bool less = binary->op == BinaryOp::kLt || binary->op == BinaryOp::kLe;
  const bool strict = binary->op == BinaryOp::kLt || binary->op == BinaryOp::kGt;
  AffineForm slack = (FormOf(binary->b) - FormOf(binary->a)) * (less ? 1 : -1) + (strict ? -1 : 0);
  if (!slack.valid()) return std::nullopt;
  return slack;
}

Verdict Analyzer::Decide(const Expr& condition) const {
  return Holds(condition, true)    ? Verdict::kProved
         : Holds(condition, false) ? Verdict::kRefuted
                                   : Verdict::kUnknown;
}

bool Analyzer::Holds(const Expr& condition, bool value) const {
  if (!condition) return value;
  if (const std::optional<int64_t> constant = AsInt(condition)) return (*constant != 0) == value;
  if (const auto* negation = condition.As<Not>()) return Holds(negation->value, !value);
  if (const std::optional<AffineForm> slack = SlackOf(condition)) {
    return ProvesNonNegative(value ? *slack : *slack * -1 + -1);
  }
  const auto* binary = condition.As<Binary>();
  if (binary == nullptr) return false;
  if (IsLogical(binary->op)) {
    return (binary->op == BinaryOp::kAnd) == value
               ? Holds(binary->a, value) && Holds(binary->b, value)
               : Holds(binary->a, value) || Holds(binary->b, value);
  }
  if (!IsScalarInteger(binary->a) || binary->op > BinaryOp::kNe) return false;
  const AffineForm difference = FormOf(binary->a) - FormOf(binary->b);
  if ((binary->op == BinaryOp::kEq) == value)
    return ProvesNonNegative(difference) && ProvesNonNegative(difference * -1);
  return RulesOut({difference, difference * -1});
}

bool Analyzer::ProvesNonNegative(const AffineForm& form) const {
  const Interval bounds = BoundsOf(form);
  if (bounds.low >= 0 || bounds.high < 0 || !form.valid()) return bounds.low >= 0;
  if (!IsLong(form)) return RulesOut({form * -1 + -1});
  return absl::c_any_of(std::views::reverse(facts_),
                        [&](const AffineForm& fact) { return BoundsOf(form - fact).low >= 0; });
}

void Analyzer::AddDefinition(const Expr& atom, std::vector<AffineForm>& system,
                             std::vector<InequalitySolver::Choice>& cases) const {
  const AffineForm self(atom);
  const Interval bounds = BoundsOf(atom);
  if (bounds.has_low()) system.push_back(self - AffineForm(bounds.low));
  if (bounds.has_high()) system.push_back(AffineForm(bounds.high) - self);
  const auto* binary = atom.As<Binary>();
  if (binary == nullptr || binary->op < BinaryOp::kFloorDiv) return;
  const AffineForm a = FormOf(binary->a);
  const AffineForm b = FormOf(binary->b);
  if (binary->op == BinaryOp::kMin || binary->op == BinaryOp::kMax) {
    const int sign = binary->op == BinaryOp::kMin ? 1 : -1;
    system.push_back((a - self) * sign);
    system.push_back((b - self) * sign);
    if (cases.size() < kMaxCaseSplits) cases.emplace_back((self - a) * sign, (self - b) * sign);
  } else if (b.is_constant() && b.constant() > 0) {
    const AffineForm rest =
        a - AffineForm(Expr(Binary{BinaryOp::kFloorDiv, binary->a, binary->b})) * b.constant();
    const bool is_quotient = binary->op == BinaryOp::kFloorDiv;
    system.push_back(is_quotient ? rest : rest - self);
    system.push_back(is_quotient ? b - rest + -1 : self - rest);
  } else if (binary->op == BinaryOp::kFloorMod && BoundsOf(b).low > 0) {
    system.push_back(b - self + -1);
  } else if (binary->op == BinaryOp::kFloorMod && cases.size() < kMaxCaseSplits) {
    // The facts may yet show that the divisor is positive.
    cases.emplace_back(b * -1, b - self + -1);
    if (BoundsOf(b).low >= 0) system.push_back(b);
  }
}

bool Analyzer::RulesOut(std::vector<AffineForm> nonnegative) const {
  if (!solver_.has_work_left()) return false;
  // Gathers the definitions and facts about the system's atoms, and transitively about theirs.
  std::vector<AffineForm>& system = nonnegative;
  std::vector<InequalitySolver::Choice> cases;
  std::vector<bool> included(facts_.size());
  AffineForm seen;
  for (size_t i = 0; i < system.size(); ++i) {
    for (const auto& [atom, coefficient] : std::vector(system[i].terms())) {
      if (seen.terms().size() >= kMaxAtoms || seen.CoefficientOf(atom) != 0) continue;
      seen.Add(AffineForm(atom));
      AddDefinition(atom, system, cases);
      for (size_t f = 0; f < facts_.size(); ++f) {
        if (included[f] || IsLong(facts_[f]) || !BearsOn(facts_[f], atom)) continue;
        included[f] = true;
        system.push_back(facts_[f]);
      }
    }
  }
  return solver_.AreContradictory(system, cases);
}

Stmt MapChildren(const Stmt& stmt, Analyzer& analyzer,
                 absl::FunctionRef<Stmt(const Stmt&)> rewrite) {
  const Analyzer::Scope siblings(analyzer);
  return MapChildren(stmt, [&](const Stmt& child) {
    Stmt rewritten;
    {
      const Analyzer::Scope scope(analyzer);
      analyzer.Enter(stmt, child);
      rewritten = rewrite(child);
    }
    if (stmt.As<Sequence>()) analyzer.Pass(child);
    return rewritten;
  });
}

}  // namespace tenon
