#ifndef TENON_ANALYSIS_VERIFY_IN_RANGE_H_
#define TENON_ANALYSIS_VERIFY_IN_RANGE_H_

#include <cstdint>
#include <string>
#include <vector>

#include "tenon/analysis/arith/analyzer.h"
#include "tenon/analysis/arith/example.h"
#include "tenon/analysis/dependence/accesses.h"
#include "tenon/ir/expr.h"

namespace tenon {

// What can be said of `0 <= index < extent`, over every time that a place is reached.
struct RangeVerdict {
  enum Outcome : uint8_t {
    kProved,
    kRefuted,  // It fails at some point whatever the sizes, if the place is reached at all.
    kUpToTheSizes,
    kUnknown,
  };

  // One side holds exactly if `when` implies `holds`, which tests the extreme `index`. None of the
  // three mentions a loop, so a call's entry can check them.
  struct WorstCase {
    Expr when;
    Expr index;
    Expr holds;
  };

  Outcome outcome = kUnknown;
  Example example;                     // With kRefuted.
  std::vector<WorstCase> worst_cases;  // With kUpToTheSizes.
};

// `place` gives the loops and conditions, which `index` and `extent` are in terms of.
RangeVerdict DecideInRange(const Access& place, const Expr& index, const Expr& extent,
                           Analyzer& analyzer);

// Such as " when n = 1, i = 0", with the variables that bear on `exprs`. Empty if none does.
std::string When(const Example& example, const std::vector<Expr>& exprs);

}  // namespace tenon

#endif  // TENON_ANALYSIS_VERIFY_IN_RANGE_H_
