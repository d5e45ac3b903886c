#ifndef TENON_TRANSFORMS_PROGRAM_VIEWS_H_
#define TENON_TRANSFORMS_PROGRAM_VIEWS_H_

#include "tenon/transforms/program/dataflow.h"

namespace tenon {

// Drops the statements that only copy a run of neighbouring elements, by letting the two tensors
// share memory. That serves reshapes and slices, and the parts of a concatenation, each of which
// first becomes a statement of its own:
//
//   for i: A[i] = f(i)                              A lies at C[0], and B at C[4]
//   for i: B[i] = g(i)                        =>    for i: A[i] = f(i)
//   for i: C[i] = A[i] if i < 4 else B[i - 4]       for i: B[i] = g(i)
//
// A copy stays if its one reader can take it in as an index formula, which keeps the stages before
// and after it in one kernel. A view starts at a multiple of `alignment` bytes.
void ReplaceCopiesByViews(Dataflow& flow, int alignment);

}  // namespace tenon

#endif  // TENON_TRANSFORMS_PROGRAM_VIEWS_H_
