#ifndef TENON_TRANSFORMS_THREADS_KERNELS_H_
#define TENON_TRANSFORMS_THREADS_KERNELS_H_

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "tenon/analysis/arith/analyzer.h"
#include "tenon/ir/function.h"
#include "tenon/ir/stmt.h"

namespace tenon {

// Replaces each kernel by `rewrite` of it. The analyzer knows what holds outside the kernel.
// Reports the errors of all of them.
absl::StatusOr<PrimFunc> MapKernels(
    const PrimFunc& func,
    absl::FunctionRef<absl::StatusOr<Stmt>(const Stmt& kernel, Analyzer& analyzer)> rewrite);

}  // namespace tenon

#endif  // TENON_TRANSFORMS_THREADS_KERNELS_H_
