#ifndef TENON_TRANSFORMS_AUTOSCHEDULE_GPU_WORKGROUP_H_
#define TENON_TRANSFORMS_AUTOSCHEDULE_GPU_WORKGROUP_H_

#include <string>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "tenon/analysis/dependence/accesses.h"
#include "tenon/transforms/autoschedule/common/nest.h"

namespace tenon::autoschedule {

// The threads of a workgroup, as the rules for GPUs share work among them.
struct Team {
  int64_t size() const { return down * across; }

  int64_t down = 1;
  int64_t across = 1;
};

// Returns the one loop that is left of these.
absl::StatusOr<Var> FuseAll(Schedule& schedule, const std::vector<Var>& loops);

// Puts last the loop along which the most of `accesses` are contiguous, so that neighbouring
// threads touch neighbouring memory.
std::vector<NestLoop> ContiguousLast(std::vector<NestLoop> loops,
                                     const std::vector<Access>& accesses);

// Binds an independent loop's iterations to the team, in as many rounds as that takes. Returns the
// innermost bound loop.
absl::StatusOr<Var> DealOut(Schedule& schedule, const Var& loop, const Team& team);

// Has the team run the loops of a simple block that are inside `at`. Each of its rows takes one
// result of a reduction at a time.
absl::Status ShareInWorkgroup(Schedule& schedule, const std::string& block, const Var& at,
                              const Team& team);

// Binds the steps of a reduction, which must be the nest's innermost loops, to a row of threads.
absl::Status ReduceAcross(Schedule& schedule, const Nest& nest, const std::vector<NestLoop>& steps,
                          int64_t threads);

// Moves what a block writes to shared memory.
absl::StatusOr<Buffer> MakeShared(Schedule& schedule, const std::string& block);

}  // namespace tenon::autoschedule

#endif  // TENON_TRANSFORMS_AUTOSCHEDULE_GPU_WORKGROUP_H_
