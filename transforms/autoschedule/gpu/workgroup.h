#ifndef TENON_TRANSFORMS_AUTOSCHEDULE_GPU_WORKGROUP_H_
#define TENON_TRANSFORMS_AUTOSCHEDULE_GPU_WORKGROUP_H_

#include <string>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "tenon/analysis/dependence/accesses.h"
#include "tenon/transforms/autoschedule/common/nest.h"

namespace tenon::autoschedule {

// The extents of threadIdx.y and threadIdx.x. A row of threads is those that have the same y.
struct WorkgroupSize {
  int64_t size() const { return y * x; }

  int64_t y = 1;
  int64_t x = 1;
};

// Puts last the loop along which the most of `accesses` are contiguous, so that neighbouring
// threads touch neighbouring memory.
std::vector<NestLoop> ContiguousLast(std::vector<NestLoop> loops,
                                     const std::vector<Access>& accesses);

absl::Status UnrollIfShort(Schedule& schedule, const Var& loop);

// Binds an independent loop to a workgroup's threads, which take its iterations in turn, in as many
// rounds as they need.
absl::Status BindCyclically(Schedule& schedule, const Var& loop, const WorkgroupSize& threads);

// Shares among a workgroup's threads the loops of a simple block that are inside `at`. In a
// reduction with few results, each row of threads computes one result at a time, unless it has
// `short_rows`.
absl::Status RunCooperatively(Schedule& schedule, const std::string& block, const Var& at,
                              const WorkgroupSize& threads, bool short_rows = false);

// Binds the steps of a reduction, which must be the nest's innermost loops, to a row of threads.
absl::Status BindReduction(Schedule& schedule, const Nest& nest, const std::vector<NestLoop>& steps,
                           int64_t threads);

// Moves the work of the one, elementwise reader of a reduction into the block that stores its
// results.
void InlineEpilogue(Schedule& schedule, const std::vector<std::string>& readers);

// Moves what a block writes to shared memory.
absl::StatusOr<Buffer> MakeShared(Schedule& schedule, const std::string& block);

}  // namespace tenon::autoschedule

#endif  // TENON_TRANSFORMS_AUTOSCHEDULE_GPU_WORKGROUP_H_
