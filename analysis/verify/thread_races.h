#ifndef TENON_ANALYSIS_VERIFY_THREAD_RACES_H_
#define TENON_ANALYSIS_VERIFY_THREAD_RACES_H_

#include <optional>
#include <vector>

#include "absl/status/statusor.h"
#include "tenon/analysis/dependence/accesses.h"
#include "tenon/analysis/dependence/sharing.h"
#include "tenon/analysis/reductions/reduction.h"
#include "tenon/ir/stmt.h"

namespace tenon {

// A store such as `S[i] += x` that several threads do to one element.
struct SharedUpdate {
  const Access* write;
  // Unset if the updates cannot be reordered, so that the threads must take turns.
  std::optional<Reduction> reduction;
  // The loops over a workgroup's threads that are to combine their updates, or to take turns.
  std::vector<const For*> across;
  // Whether several updates of one element still run at once after those threads have combined.
  bool needs_atomic = false;
};

// Proves that there is no dependence between two workgroups, nor between two threads within one
// statement, except for atomic updates and the updates that it returns, which point into `sharing`.
// Under `strict_fp`, float updates cannot be reordered.
//
// Where every loop on the level is marked independent, what cannot be proved is taken on trust.
absl::StatusOr<std::vector<SharedUpdate>> CheckThreadRaces(const Sharing& sharing, bool strict_fp);

}  // namespace tenon

#endif  // TENON_ANALYSIS_VERIFY_THREAD_RACES_H_
