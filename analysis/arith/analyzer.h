#ifndef TENON_ANALYSIS_ARITH_ANALYZER_H_
#define TENON_ANALYSIS_ARITH_ANALYZER_H_

#include <cstddef>
#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/functional/function_ref.h"
#include "tenon/analysis/arith/affine_form.h"
#include "tenon/analysis/arith/inequalities.h"
#include "tenon/analysis/arith/interval.h"
#include "tenon/ir/expr.h"
#include "tenon/ir/function.h"
#include "tenon/ir/stmt.h"

namespace tenon {

enum class Verdict : uint8_t { kProved, kRefuted, kUnknown };

// What is known about the integers at one place in a program. It tries
// intervals and congruences first, then eliminates over the affine facts.
// Nothing is assumed about overflow: an expression that might wrap is opaque.
// It remembers its answers, so one thread at a time may use it.
class Analyzer {
 public:
  Analyzer() = default;
  // Knows what the function's entry checks about its sizes.
  explicit Analyzer(const PrimFunc& func);

  // Forgets, at the end of its life, what was assumed during it.
  class Scope {
   public:
    explicit Scope(Analyzer& analyzer);
    ~Scope();
    Scope(const Scope&) = delete;
    Scope& operator=(const Scope&) = delete;

   private:
    Analyzer& analyzer_;
    size_t facts_;
    size_t changes_;
  };

  // These ignore what they cannot use, such as any fact about a load, since memory may change.
  void Assume(const Expr& condition);
  void AssumeLoop(const Var& var, const Range& range);
  void AssumeLet(const Var& var, const Expr& value);
  void AssumeNonNegative(const AffineForm& form);
  // Assumes what holds inside `child`, a statement directly under `parent`.
  void Enter(const Stmt& parent, const Stmt& child);
  // Assumes what holds for the rest of the sequence after `stmt`.
  void Pass(const Stmt& stmt);

  // Grants elimination the work for `expressions` more expressions. Once this has been called, only
  // intervals decide while the budget is spent, so it suits optimizations and not required proofs.
  void BudgetFor(int64_t expressions);

  // Covers every lane of an integer or bool expression.
  Interval BoundsOf(const Expr& expr) const;
  Interval BoundsOf(const AffineForm& form) const;

  // A form with exactly the value of a scalar integer expression.
  AffineForm FormOf(const Expr& expr) const;
  // A form equal to `expr` modulo its type's range. `form_of_atom` converts the leaves of the sum.
  AffineForm WrappingFormOf(const Expr& expr,
                            absl::FunctionRef<AffineForm(const Expr&)> form_of_atom) const;
  AffineForm WrappingFormOf(const Expr& expr) const;
  // A form that is at least 0 exactly where an integer <, <=, > or >= holds.
  std::optional<AffineForm> SlackOf(const Expr& condition) const;

  Verdict Decide(const Expr& condition) const;
  bool Proves(const Expr& condition) const { return Holds(condition, true); }
  bool ProvesNonNegative(const AffineForm& form) const;
  // Whether the assumptions rule out that all of these are at least 0.
  bool RulesOut(std::vector<AffineForm> nonnegative) const;

 private:
  bool Holds(const Expr& condition, bool value) const;
  void Assume(const Expr& condition, bool value);
  void Narrow(const Var& var, const Interval& bounds);
  // The bounds of a node from those of its operands, before it is wrapped to its type.
  Interval AtomBounds(const Expr& atom) const;
  Interval BinaryBounds(const Binary& binary) const;
  Interval CallBounds(const Call& call) const;
  // Adds the inequalities that define an atom to `system`, and its case split, if any, to `cases`.
  void AddDefinition(const Expr& atom, std::vector<AffineForm>& system,
                     std::vector<InequalitySolver::Choice>& cases) const;

  mutable InequalitySolver solver_;
  absl::flat_hash_map<Expr, Interval> bounds_;
  std::vector<std::pair<Var, Interval>> changes_;  // Earlier bounds, to restore.
  std::vector<AffineForm> facts_;                  // Each is at least 0.
};

// MapChildren, with `analyzer` knowing what holds at each child.
Stmt MapChildren(const Stmt& stmt, Analyzer& analyzer,
                 absl::FunctionRef<Stmt(const Stmt&)> rewrite);

}  // namespace tenon

#endif  // TENON_ANALYSIS_ARITH_ANALYZER_H_
