#ifndef TENON_ANALYSIS_DEPENDENCE_WITNESS_H_
#define TENON_ANALYSIS_DEPENDENCE_WITNESS_H_

#include <string>
#include <vector>

#include "tenon/analysis/arith/analyzer.h"
#include "tenon/analysis/arith/example.h"
#include "tenon/analysis/dependence/accesses.h"
#include "tenon/ir/expr.h"

namespace tenon {

// The result of a search for two runs in which two accesses overlap.
struct Witness {
  Example::Outcome outcome = Example::kGaveUp;
  std::string description;  // Such as "i = 0 and i = 1 both touch A[1]".
};

// `first` happens in one run and `second` in the other. The runs must differ in one of
// `distinct`, which are in terms of the loops, and agree in the loops `same`.
Witness FindWitness(const Access& first, const Access& second, const std::vector<Expr>& distinct,
                    const std::vector<Var>& same, Analyzer& analyzer);

}  // namespace tenon

#endif  // TENON_ANALYSIS_DEPENDENCE_WITNESS_H_
