#ifndef TENON_ANALYSIS_RACES_H_
#define TENON_ANALYSIS_RACES_H_

#include <optional>

#include "absl/status/status.h"
#include "tenon/analysis/arith/analyzer.h"
#include "tenon/analysis/dependence/dependence.h"
#include "tenon/ir/expr.h"
#include "tenon/ir/function.h"
#include "tenon/ir/stmt.h"

namespace tenon {

// A dependence between iterations that are to run at once.
using Race = Dependence;

// FindDependence with every effort, so that a refusal can show two iterations that race.
std::optional<Race> FindRace(const Stmt& loop, const Var& carrier, Analyzer& analyzer);

// What stands against a parallel or vectorized loop's kind. A vector may reduce to one element.
// With `trusts_author`, a loop marked independent is let off unless an example shows otherwise.
std::optional<Race> FindRaceInLoop(const Stmt& loop, bool strict_fp, bool trusts_author,
                                   Analyzer& analyzer);

// Reports each parallel or vectorized loop that may race, and each loop that is bound to no known
// axis. thread_races.h sees to the bound loops.
//
// Requires: int64 indices, no matched buffers.  Ensures: later passes can trust each loop's kind.
absl::Status CheckRaces(const PrimFunc& func, bool strict_fp);

}  // namespace tenon

#endif  // TENON_ANALYSIS_RACES_H_
