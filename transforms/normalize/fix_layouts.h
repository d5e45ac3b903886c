#ifndef TENON_TRANSFORMS_NORMALIZE_FIX_LAYOUTS_H_
#define TENON_TRANSFORMS_NORMALIZE_FIX_LAYOUTS_H_

#include "tenon/ir/function.h"

namespace tenon {

// Loads each layout that depends on memory once, so that later writes cannot change it.
//
//   allocate B[N[0]]    =>    size = N[0]
//                             allocate B[size]
//
// Requires: no blocks.
PrimFunc FixLoadedLayouts(const PrimFunc& func);

}  // namespace tenon

#endif  // TENON_TRANSFORMS_NORMALIZE_FIX_LAYOUTS_H_
