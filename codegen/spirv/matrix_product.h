#ifndef TENON_CODEGEN_SPIRV_MATRIX_PRODUCT_H_
#define TENON_CODEGEN_SPIRV_MATRIX_PRODUCT_H_

#include <cstdint>
#include <optional>
#include <span>

#include "tenon/ir/expr.h"
#include "tenon/ir/function.h"
#include "tenon/ir/gpu.h"
#include "tenon/ir/threads.h"

namespace tenon::spirv_backend {

// A product of tiles in shared memory that the code leaves to a workgroup's first thread, and that
// its subgroups can do together instead:
//
//   for i, j, k:
//     if thread == 0: Sum[i * s + j] += float32(A[i * a + k]) * float32(B[k * b + j])
struct MatrixProduct {
  struct Tile {
    Buffer buffer;
    Expr start;
    int64_t row_step;
    int64_t column_step;  // One of the two is 1.
  };

  // `stmts` are neighbours in a kernel. Null unless the device has instructions that fit.
  static std::optional<MatrixProduct> Match(std::span<const Stmt> stmts, size_t index,
                                            const Launch& launch, const GpuDescription& gpu);

  Tile sum;
  Tile a;
  Tile b;
  MatrixShape shape;
  // In units of `shape`: each subgroup's part, and the depth.
  int64_t rows;
  int64_t columns;
  int64_t steps;
  int64_t subgroups_across;
};

bool HasMatrixProduct(const PrimFunc& kernel, const GpuDescription& gpu, bool strict_fp);

}  // namespace tenon::spirv_backend

#endif  // TENON_CODEGEN_SPIRV_MATRIX_PRODUCT_H_
