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

// The race that forbids a loop to be parallel or vectorized, if it is of such a kind. A vectorized
// loop may reduce into one element. With `trusts_author`, a loop that is marked independent passes
// unless an example shows the race.
std::optional<Race> FindRaceInLoop(const Stmt& loop, bool strict_fp, bool trusts_author,
                                   Analyzer& analyzer);

// Reports each parallel or vectorized loop that may race, and each loop that is bound to no known
// axis. Races in thread-bound loops are checked by verify/thread_races.h.
//
// Requires: int64 indices, no matched buffers.  Ensures: later passes can trust each loop's kind.
absl::Status CheckRaces(const PrimFunc& func, bool strict_fp);

}  // namespace tenon

#endif  // TENON_ANALYSIS_RACES_H_
