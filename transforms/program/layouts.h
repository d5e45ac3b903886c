#ifndef TENON_TRANSFORMS_PROGRAM_LAYOUTS_H_
#define TENON_TRANSFORMS_PROGRAM_LAYOUTS_H_

#include "tenon/transforms/program/dataflow.h"

namespace tenon {

// Moves the channels of temporaries last, so that a convolution's vectors run along its weights,
// which can be packed ahead of time, and are whole however small the map is.
//
//   for k, y, x, c: A[k, y, x] += X[c, y, x] * W[k, c]       for y, x, k, c: A[y, x, k] += ...
//   for k, y, x: B[k, y, x] = max(A[k, y, x], 0)        =>   for y, x, k: B[y, x, k] = ...
//
// A product with weights says which dimensions of its result and its operand are channels. That
// spreads through every other statement that has a loop along them, so no operator needs to know of
// it, and a layout changes only where a statement reads one and writes another. Sums may be
// reordered.
//
// `packs_weights` says whether the schedule will give a product's weights a layout of its own.
//
// Requires: MarkConstantStatements has run, and there are no views.
void ChooseLayouts(Dataflow& flow, bool packs_weights);

}  // namespace tenon

#endif  // TENON_TRANSFORMS_PROGRAM_LAYOUTS_H_
