#include "tenon/te/overwrite_nest.h"

#include <ranges>
#include <span>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "tenon/analysis/arith/analyzer.h"
#include "tenon/ir/build.h"
#include "tenon/ir/data_type.h"
#include "tenon/ir/expr.h"
#include "tenon/ir/rewrite.h"
#include "tenon/ir/stmt.h"
#include "tenon/ir/visit.h"
#include "tenon/support/lists.h"
#include "tenon/te/axis.h"
#include "tenon/te/operation.h"

namespace tenon::te {
namespace {

Stmt OverAxes(std::span<const Axis> axes, Stmt body) {
  for (const Axis& axis : std::views::reverse(axes))
    body = Stmt(For{axis.var(), axis.range().min, axis.range().extent, body});
  return Clone(body);
}

// Whether `start` is clamped to where the rows fit, given that they fit at all.
bool IsClamped(const Expr& start, const Expr& last_start) {
  Analyzer analyzer;
  for (const Var& size : VarsOf(last_start))
    analyzer.Assume(And(Le(Index(0), size), Le(size, Index(kMaxSize))));
  analyzer.Assume(Le(Index(0), last_start));
  return analyzer.Proves(And(Le(Index(0), start), Le(start, last_start)));
}

}  // namespace

Stmt NestOf(const Overwriting& overwriting, const ProducerRef& target) {
  const auto& [base, rows, d, axes, start] = overwriting;
  const std::vector<Expr> from = Map<Expr>(axes, &Axis::var);
  std::vector<Expr> to = from;
  to[d] = start + from[d];
  return OverAxes(axes, Stmt(ProducerStore{target, to, Expr(ProducerLoad{rows.producer(), from})}));
}

Stmt CheckOf(const Overwriting& overwriting) {
  const auto& [base, rows, d, axes, start] = overwriting;
  // The bounds proof checks a start that the sizes decide, at the entry. One from data it would
  // check row by row, and so too late.
  const Expr count = axes[d].range().extent;
  const Expr capacity = base.producer()->shape()[d];
  if (IsPure(start) || IsClamped(start, capacity - count)) return Stmt();
  const Assert fits{And(Le(Index(0), start), Le(start, capacity - count)),
                    absl::StrCat("'", absl::StrReplaceAll(base.name(), {{"{}", "{ }"}}),
                                 "' has no room for {} row(s) from row {}: its capacity is {}"),
                    {count, start, capacity}};
  return OverAxes(std::span(axes).first(d), Stmt(fits));
}

}  // namespace tenon::te
