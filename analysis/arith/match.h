#ifndef TENON_ANALYSIS_ARITH_MATCH_H_
#define TENON_ANALYSIS_ARITH_MATCH_H_

#include <utility>

#include "absl/container/inlined_vector.h"
#include "absl/functional/function_ref.h"
#include "tenon/analysis/arith/affine_form.h"
#include "tenon/analysis/arith/analyzer.h"
#include "tenon/analysis/arith/rules.h"
#include "tenon/ir/data_type.h"
#include "tenon/ir/expr.h"

namespace tenon {

// One attempt to apply a rule to an expression.
class Match {
 public:
  // Called on each new node of a result, operands first, and returns the node to use instead.
  using Finish = absl::FunctionRef<Expr(const Expr&)>;

  // Whether `expr` has the rule's shape and `analyzer` shows its conditions.
  bool Finds(const Rule& rule, const Expr& expr, const Analyzer& analyzer);
  // `pattern` with each wildcard replaced by what it matched.
  Expr Fill(const Expr& pattern, Finish finish) const;

 private:
  bool Binds(const Expr& pattern, const Expr& expr);
  bool BindsWildcard(char name, const Expr& expr);
  bool Meets(const Condition& condition, const Analyzer& analyzer);
  AffineForm ExactForm(const Expr& pattern, const Analyzer& analyzer) const;
  const Expr* Bound(char name) const;

  absl::InlinedVector<std::pair<char, Expr>, 6> bound_;
  DataType type_;  // Of the wildcard x, and so of the rule's integer constants.
  DataType cast_type_;
  int lanes_ = 1;
};

}  // namespace tenon

#endif  // TENON_ANALYSIS_ARITH_MATCH_H_
