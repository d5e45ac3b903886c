#ifndef TENON_TRANSFORMS_PROGRAM_MERGE_DIMENSIONS_H_
#define TENON_TRANSFORMS_PROGRAM_MERGE_DIMENSIONS_H_

#include "tenon/ir/function.h"

namespace tenon {

// Makes one dimension of two neighbouring ones that a kernel only ever goes through together, such
// as the rows and columns of a 1 x 1 convolution. Vectors and tiles then run on across the end of a
// short row. The outer dimension and its loops stay, with an extent of 1:
//
//   for c, y, x in T.grid(8, 7, 7):            for c, y, x in T.grid(8, 1, 49):
//     Y[c, y, x] = X[c, y, x] + B[c]     =>      Y[c, y, x] = X[c, y, x] + B[c]
//
// The arguments' shapes change too, so this is for kernels that trust their caller.
PrimFunc MergeDimensions(PrimFunc kernel);

}  // namespace tenon

#endif  // TENON_TRANSFORMS_PROGRAM_MERGE_DIMENSIONS_H_
