#ifndef TENON_TRANSFORMS_EXPAND_LOWER_COLLECTIVES_H_
#define TENON_TRANSFORMS_EXPAND_LOWER_COLLECTIVES_H_

#include "absl/status/statusor.h"
#include "tenon/ir/stmt.h"

namespace tenon {

// Makes the calls by which threads talk to each other go through shared memory. The threads of a
// workgroup advance together, so the barriers are left to the pass that places them.
//
//   R[0] = allreduce(+, x, tx)    =>    Parts[tx] = x
//                                       if tx < 2: Parts[tx] += Parts[tx + 2]
//                                       if tx < 1: Parts[tx] += Parts[tx + 1]
//                                       R[0] = Parts[0]
//
// A warp is as many neighbouring threads as a shuffle says, on any device.
//
// Requires: no exits.
absl::StatusOr<Stmt> LowerCollectives(const Stmt& body);

}  // namespace tenon

#endif  // TENON_TRANSFORMS_EXPAND_LOWER_COLLECTIVES_H_
