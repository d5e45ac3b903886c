#ifndef TENON_TRANSFORMS_VECTOR_SEARCHES_H_
#define TENON_TRANSFORMS_VECTOR_SEARCHES_H_

#include "tenon/analysis/arith/analyzer.h"
#include "tenon/ir/stmt.h"

namespace tenon {

// A search changes what it looks for each time that it finds it, so it has no vector form. Vectors
// can still look for the next strip with a find in it, which then runs as it is written:
//
//   for j in n:                         for strip in strips of n:
//     if A[j] > Best[0]:         =>       if any of A[strip] > Best[0]:
//       Best[0] = A[j]; At[0] = j           for j in strip: ...
//
// Null if the loop is no search, or too short to gain.
Stmt SearchInStrips(const For& loop, int lanes, Analyzer& analyzer);

}  // namespace tenon

#endif  // TENON_TRANSFORMS_VECTOR_SEARCHES_H_
