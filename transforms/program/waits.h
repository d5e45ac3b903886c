#ifndef TENON_TRANSFORMS_PROGRAM_WAITS_H_
#define TENON_TRANSFORMS_PROGRAM_WAITS_H_

#include <cstddef>

#include "absl/container/flat_hash_set.h"
#include "tenon/ir/program.h"

namespace tenon {

// Where the host of a model on a GPU waits to learn whether the checks of data have held. A wait
// after each check would leave the device idle, so the calls go on for as long as wrong data could
// only spoil temporaries and outputs. It must not reach a state, nor say how long a loop runs.
//
// Requires: the kernels are lowered.
struct Waits {
  static Waits Of(const Program& program);

  absl::flat_hash_set<size_t> late_kernels;  // Those whose checks are reported by a later wait.
  absl::flat_hash_set<size_t> before_calls;  // The number of calls stands for the end.
};

}  // namespace tenon

#endif  // TENON_TRANSFORMS_PROGRAM_WAITS_H_
