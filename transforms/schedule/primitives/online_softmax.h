#ifndef TENON_TRANSFORMS_SCHEDULE_PRIMITIVES_ONLINE_SOFTMAX_H_
#define TENON_TRANSFORMS_SCHEDULE_PRIMITIVES_ONLINE_SOFTMAX_H_

#include <cstdint>
#include <string_view>

#include "absl/status/statusor.h"
#include "tenon/ir/function.h"
#include "tenon/transforms/schedule/primitives/loops.h"

namespace tenon {

// The step online_softmax, which takes a softmax's rows a tile at a time. `name` is the block of
// the exponentials, and the loop returned is that over the tiles.
//
//   Max = max(X[:])                  Max = -inf; Sum = 0
//   Exp[:] = exp(X[:] - Max)    =>   for each tile:
//   Sum = sum(Exp[:] * V[:])           Next = max(Max, X[tile])
//                                      Factor = exp(Max - Next); Max = Next
//                                      Exp[tile] = exp(X[tile] - Max)
//                                      Sum = Sum * Factor + sum(Exp[tile] * V[tile])
absl::StatusOr<WithLoops> MakeSoftmaxOnline(const PrimFunc& func, std::string_view name,
                                            int64_t tile, bool strict_fp);

}  // namespace tenon

#endif  // TENON_TRANSFORMS_SCHEDULE_PRIMITIVES_ONLINE_SOFTMAX_H_
