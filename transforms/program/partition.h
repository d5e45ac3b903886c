#ifndef TENON_TRANSFORMS_PROGRAM_PARTITION_H_
#define TENON_TRANSFORMS_PROGRAM_PARTITION_H_

#include "absl/status/statusor.h"
#include "tenon/ir/function.h"
#include "tenon/ir/program.h"

namespace tenon {

// Whether a function gains from Partition: it has weights, or so many statements that scheduling
// them all together would be slow.
bool NeedsPartition(const PrimFunc& func);

struct PartitionOptions {
  // If not, the function becomes one kernel, and steps can name any part of it.
  bool may_cut = true;
  int view_alignment = 1;        // In bytes.
  bool chooses_layouts = false;  // For a CPU. It may reorder sums.
  bool packs_weights = true;
};

// Makes a program of a completed, well-formed function. Its kernels are not scheduled or lowered,
// and are told apart by their structure alone.
absl::StatusOr<Program> Partition(const PrimFunc& func, const PartitionOptions& options);

}  // namespace tenon

#endif  // TENON_TRANSFORMS_PROGRAM_PARTITION_H_
