#ifndef TENON_TRANSFORMS_GPU_FORM_MATRIX_PRODUCTS_H_
#define TENON_TRANSFORMS_GPU_FORM_MATRIX_PRODUCTS_H_

#include <vector>

#include "absl/status/statusor.h"
#include "tenon/ir/function.h"
#include "tenon/ir/gpu.h"
#include "tenon/support/diagnostic.h"

namespace tenon {

// Makes a MatrixProduct of each product of tiles in shared memory that a kernel leaves to its first
// thread, so that the subgroups do it together:
//
//   barrier
//   for i, j, k:
//     if thread == 0: Sum[i * s + j] += float32(A[i * a + k]) * float32(B[k * b + j])
//
// Where the device cannot, the loops stay, and `notes` gets the reason.
absl::StatusOr<PrimFunc> FormMatrixProducts(const PrimFunc& func, const GpuDescription& gpu,
                                            std::vector<Diagnostic>& notes);

}  // namespace tenon

#endif  // TENON_TRANSFORMS_GPU_FORM_MATRIX_PRODUCTS_H_
