#ifndef TENON_ANALYSIS_RACES_H_
#define TENON_ANALYSIS_RACES_H_

#include <optional>
#include <string>

#include "absl/status/status.h"
#include "tenon/analysis/arith/analyzer.h"
#include "tenon/analysis/dependence/dependence.h"
#include "tenon/ir/expr.h"
#include "tenon/ir/function.h"
#include "tenon/ir/stmt.h"

namespace tenon {

// Why a loop's iterations may not be independent.
struct Race {
  Conflict conflict;
  // Two iterations that collide. Empty if none were found, though none were ruled out either.
  std::string example;

  std::string Describe() const;
};

// FindConflict, with a search that either finds two iterations or clears a short loop that is
// not affine. One with an example comes first.
std::optional<Race> FindRace(const Stmt& loop, const Var& carrier, Analyzer& analyzer);

// What stands against a parallel or vectorized loop's kind. A vector may reduce to one element.
// With `trusts_author`, a loop marked kIndependentKey is let off unless an example shows otherwise.
std::optional<Race> FindRaceInLoop(const Stmt& loop, bool strict_fp, bool trusts_author,
                                   Analyzer& analyzer);

// Reports each parallel or vectorized loop that may race, and each loop that is bound to no known
// axis. thread_races.h sees to the bound loops.
//
// Requires: int64 indices, no matched buffers.  Ensures: later passes can trust each loop's kind.
absl::Status CheckRaces(const PrimFunc& func, bool strict_fp);

}  // namespace tenon

#endif  // TENON_ANALYSIS_RACES_H_
