#ifndef TENON_TRANSFORMS_SCHEDULE_COMMON_CONCURRENCY_H_
#define TENON_TRANSFORMS_SCHEDULE_COMMON_CONCURRENCY_H_

#include <optional>
#include <vector>

#include "absl/status/status.h"
#include "tenon/analysis/arith/analyzer.h"
#include "tenon/analysis/races.h"
#include "tenon/ir/function.h"
#include "tenon/ir/stmt.h"

namespace tenon {

// Every parallel, vectorized or bound loop of a schedule gives the result of running in order. So a
// step may treat them as serial, as long as that still holds afterwards.

// A race in a bound loop, provided that the loops around it are bound to other axes. The threads of
// a workgroup may reduce to one element, which does not count as a race.
std::optional<Race> FindRaceInBoundLoop(const Stmt& loop, bool strict_fp, Analyzer& analyzer);

// Checks the loops of `func` that have changed since `before`. With `may_race` unset, their
// iterations are known to be independent, and only how they nest is checked.
absl::Status CheckConcurrency(const PrimFunc& func, const Stmt& before, bool may_race,
                              bool strict_fp);

// The outermost bound loops.
std::vector<Stmt> KernelsOf(const Stmt& body);

}  // namespace tenon

#endif  // TENON_TRANSFORMS_SCHEDULE_COMMON_CONCURRENCY_H_
