#ifndef TENON_CODEGEN_LLVM_TILE_PRODUCT_H_
#define TENON_CODEGEN_LLVM_TILE_PRODUCT_H_

#include <cstdint>
#include <optional>

#include "tenon/ir/expr.h"
#include "tenon/ir/stmt.h"

namespace tenon::llvm_backend {

// A loop of dot products of bytes that AMX's tiles can do 16 iterations of at once:
//
//   for k:
//     for i in range(16 or 32):
//       Sum[i * s : +16] = dot(Sum[i * s : +16], A[i * a + k * 4 : +4], B[k * b : +64])
//       and perhaps the same for the next 16 sums, and the next 64 bytes of B
struct TileProduct {
  struct Matrix {
    Buffer buffer;
    Expr start;      // In the loop's first iteration.
    int64_t stride;  // In elements, from row to row.
  };

  static std::optional<TileProduct> Match(const For& loop);

  Matrix sum;
  Matrix a;
  Matrix b;
  // How many tiles hold the sums.
  int down;
  int across;
};

}  // namespace tenon::llvm_backend

#endif  // TENON_CODEGEN_LLVM_TILE_PRODUCT_H_
