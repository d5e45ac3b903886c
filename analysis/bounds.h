#ifndef TENON_ANALYSIS_BOUNDS_H_
#define TENON_ANALYSIS_BOUNDS_H_

#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/status/statusor.h"
#include "tenon/ir/function.h"
#include "tenon/ir/stmt.h"

namespace tenon {

// What it takes to keep a function inside its buffers.
struct BoundsChecks {
  // Assertions on the sizes, which refuse exactly the calls that would go out of bounds.
  std::vector<Stmt> at_entry;
  // For undecided accesses: assertions to run just before a statement evaluates its expressions.
  absl::flat_hash_map<const void*, std::vector<Stmt>> in_place;

  // Whether every index in `in_place` has a term that is loaded from an argument.
  bool are_all_gathers = true;

  std::vector<Stmt> Before(const Stmt& stmt) const;
};

// Tries to prove each index of each access to be inside its dimension, and each access through a
// view or a pointer to be inside the memory behind it. Reports all that are out of bounds whatever
// the sizes, each with values that show it.
//
// Requires: int64 indices, no blocks, no layout that reads memory.
absl::StatusOr<BoundsChecks> CheckBounds(const PrimFunc& func);

// Like CheckBounds, but only for the accesses whose index or loop ranges depend on loaded data.
absl::StatusOr<BoundsChecks> CheckBoundsOfGathers(const PrimFunc& func);

}  // namespace tenon

#endif  // TENON_ANALYSIS_BOUNDS_H_
