#ifndef TENON_TRANSFORMS_EXPAND_EXPAND_H_
#define TENON_TRANSFORMS_EXPAND_EXPAND_H_

#include "absl/status/statusor.h"
#include "tenon/ir/function.h"

namespace tenon {

// Spells out what scripts may say but no later pass knows: calls between functions, `return`,
// `break` and `continue`, pointer arithmetic, and the calls by which threads talk to each other.
//
// A function that returns a value gets a last parameter for it: a buffer with no dimensions, named
// `result`. Blocks that change lose their regions. A function that needs nothing is unchanged.
//
// Requires: `func` and what it calls are completed, and in `module`.
absl::StatusOr<PrimFunc> ExpandScript(const PrimFunc& func, const Module& module);

}  // namespace tenon

#endif  // TENON_TRANSFORMS_EXPAND_EXPAND_H_
