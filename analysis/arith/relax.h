#ifndef TENON_ANALYSIS_ARITH_RELAX_H_
#define TENON_ANALYSIS_ARITH_RELAX_H_

#include <optional>
#include <vector>

#include "tenon/analysis/arith/analyzer.h"
#include "tenon/ir/expr.h"
#include "tenon/ir/stmt.h"

namespace tenon {

// A variable that takes every value in a range. A null range means any value at all.
struct Varying {
  Var var;
  Range range;
};

// Whether the range is known, and reads no memory.
bool HasPureRange(const Varying& loop);

// Tells `analyzer` that each of `loops` is in its range, and that `conditions` hold.
void AssumeAll(const std::vector<Varying>& loops, const std::vector<Expr>& conditions,
               Analyzer& analyzer);

// An inclusive range whose ends are null where nothing is known.
struct Extremes {
  Expr low;
  Expr high;
};

// Bounds an index over all values of `loops`, outermost first, by expressions
// that do not mention them. `conditions` hold wherever the index is used.
// Index arithmetic is taken not to overflow.
Extremes Relax(const Expr& index, const std::vector<Varying>& loops,
               const std::vector<Expr>& conditions, Analyzer& analyzer);

// The smallest range that holds both.
Extremes Union(const Extremes& a, const Extremes& b, Analyzer& analyzer);

// `min(index, edge)` or `max(index, edge)`, where only `index` uses the moving variables.
struct Clamp {
  Expr index;
  Expr edge;
  bool is_upper;
};
std::optional<Clamp> MatchClamp(const Expr& expr, const std::vector<Var>& moving);

}  // namespace tenon

#endif  // TENON_ANALYSIS_ARITH_RELAX_H_
