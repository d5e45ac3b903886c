#ifndef TENON_TRANSFORMS_VECTOR_WAVEFRONTS_H_
#define TENON_TRANSFORMS_VECTOR_WAVEFRONTS_H_

#include "tenon/analysis/arith/analyzer.h"
#include "tenon/ir/stmt.h"

namespace tenon {

// Runs a few rows of a recurrence side by side, each far enough behind the one above for that to
// have what it needs. Each row's wait for its last result is then filled with the others' work.
//
//   for i, j:                                  for rows, t:
//     D[i, j] = f(D[i, j - 1],          =>       for r in unrolled(4):
//                 D[i - 1, j + 1])                 the iteration i = 4 * rows + r, j = t - r
//
// Null unless `stmt` is two loops round straight code, for which a short lag is enough.
Stmt AsWavefront(const Stmt& stmt, bool strict_fp, Analyzer& analyzer);

}  // namespace tenon

#endif  // TENON_TRANSFORMS_VECTOR_WAVEFRONTS_H_
