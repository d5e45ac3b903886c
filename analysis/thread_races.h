#ifndef TENON_ANALYSIS_THREAD_RACES_H_
#define TENON_ANALYSIS_THREAD_RACES_H_

#include <vector>

#include "absl/status/statusor.h"
#include "tenon/analysis/accesses.h"
#include "tenon/analysis/reduction.h"
#include "tenon/analysis/sharing.h"
#include "tenon/ir/stmt.h"

namespace tenon {

// A store such as `S[i] += x` that several threads do to one element.
struct ThreadReduction {
  const Access* write;
  Reduction reduction;
  // The loops over a workgroup's threads along which the element stays the same.
  std::vector<const For*> across;
  // Whether combining those still leaves several updates of one element at once.
  bool needs_atomic = false;
};

// Proves that no two workgroups touch one element if either writes it, and that no two threads
// do so within one statement, but for atomic updates and the reductions that it returns.
// Those point into `sharing`. Under `strict_fp`, floats cannot be reduced.
absl::StatusOr<std::vector<ThreadReduction>> CheckThreadRaces(const Sharing& sharing,
                                                              bool strict_fp);

}  // namespace tenon

#endif  // TENON_ANALYSIS_THREAD_RACES_H_
