#ifndef TENON_TRANSFORMS_GPU_EXCHANGE_IN_SUBGROUPS_H_
#define TENON_TRANSFORMS_GPU_EXCHANGE_IN_SUBGROUPS_H_

#include <vector>

#include "absl/status/statusor.h"
#include "tenon/ir/expr.h"
#include "tenon/ir/function.h"
#include "tenon/ir/gpu.h"
#include "tenon/ir/stmt.h"
#include "tenon/ir/threads.h"

namespace tenon {

// Gives kSubgroupScope to the shared memory that threads use only to pass values within their
// subgroups, and takes it from any other. Such memory needs no barrier, and a read of it is a
// shuffle.
//
//   allocate S[64] shared                     allocate S[64] shared.subgroup
//   S[t] = x                            =>    S[t] = x
//   y = S[t // 32 * 32 + (t + 1) % 32]        y = S[t // 32 * 32 + (t + 1) % 32]
//
// Requires: UnifyThreads, and no virtual threads.
absl::StatusOr<PrimFunc> ExchangeInSubgroups(const PrimFunc& func, const GpuDescription& gpu);

// A thread's number in its workgroup, in which threadIdx.x counts fastest, and how many there are.
// The count is 0 unless it is a constant.
struct ThreadNumber {
  static ThreadNumber In(const Launch& launch);

  Expr own;
  int64_t count = 1;
  std::vector<const For*> loops;  // The fastest first.
};

}  // namespace tenon

#endif  // TENON_TRANSFORMS_GPU_EXCHANGE_IN_SUBGROUPS_H_
