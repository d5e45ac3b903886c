#ifndef TENON_TRANSFORMS_PROGRAM_HOST_H_
#define TENON_TRANSFORMS_PROGRAM_HOST_H_

#include <cstddef>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "tenon/ir/expr.h"
#include "tenon/ir/function.h"
#include "tenon/ir/program.h"

namespace tenon {

struct HostPlan {
  bool on_gpu = false;
  bool marks_calls = false;  // For a profile.
  // The constants that the code does not hold, each with a number. If there are any, the host takes
  // one more parameter, which points to their addresses or Vulkan buffers in that order.
  absl::flat_hash_map<Buffer, int> resident;
  absl::flat_hash_set<size_t> waits;  // On a GPU, as in Waits::before_calls.
};

// The function that allocates a program's arena and calls its kernels. It has the entry's
// parameters. Each call is a kCallFunction of the kernel's name, the number of its tensors, for
// each of those its memory and a byte offset, and then the entry's scalars and sizes.
//
// Requires: no call of a constant kernel is left.
PrimFunc HostOf(const Program& program, const HostPlan& options);

// A program as a script, for people to read: its kernels, and a function that calls them. That
// takes the constants as further arguments.
Module AsModule(const Program& program);

}  // namespace tenon

#endif  // TENON_TRANSFORMS_PROGRAM_HOST_H_
