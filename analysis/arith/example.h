#ifndef TENON_ANALYSIS_ARITH_EXAMPLE_H_
#define TENON_ANALYSIS_ARITH_EXAMPLE_H_

#include <cstdint>
#include <string>
#include <vector>

#include "tenon/analysis/arith/analyzer.h"
#include "tenon/analysis/arith/relax.h"
#include "tenon/ir/expr.h"
#include "tenon/ir/rewrite.h"
#include "tenon/support/try.h"

namespace tenon {

// The result of a search for values that satisfy some conditions.
struct Example {
  enum Outcome : uint8_t { kFound, kNone, kGaveUp };
  Outcome outcome = kGaveUp;
  VarMap values;

  // Requires: kFound, and that the search saw each variable of `expr`.
  int64_t ValueOf(const Expr& expr) const;
  // Such as "n = 1, i = 0", with just those of `vars` that have values.
  std::string Describe(const std::vector<Var>& vars) const;
};

// Looks for small values of `loops`, and of the other variables in `conditions` and `wanted`, with
// which every condition holds. It skips the ranges that elimination rules out and tries the rest,
// so it also decides short loops that are not affine. It gives up after a fixed amount of work.
Example FindExample(const std::vector<Varying>& loops, const std::vector<Expr>& conditions,
                    Analyzer& analyzer, const std::vector<Expr>& wanted = {});

}  // namespace tenon

#endif  // TENON_ANALYSIS_ARITH_EXAMPLE_H_
