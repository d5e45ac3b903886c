#ifndef TENON_TRANSFORMS_VECTOR_FORM_TILE_PRODUCTS_H_
#define TENON_TRANSFORMS_VECTOR_FORM_TILE_PRODUCTS_H_

#include "tenon/ir/function.h"

namespace tenon {

// Makes a MatrixProduct of each loop of dot products of bytes that AMX's tiles can do:
//
//   for k:
//     for i in range(16 or 32):
//       Sum[i * s : +16] = dot(Sum[i * s : +16], A[i * a + k * 4 : +4], B[k * b : +64])
//       and perhaps the same for the next 16 sums, and the next 64 bytes of B
PrimFunc FormTileProducts(const PrimFunc& func);

}  // namespace tenon

#endif  // TENON_TRANSFORMS_VECTOR_FORM_TILE_PRODUCTS_H_
