#ifndef TENON_DRIVER_AOT_C_SHAPES_H_
#define TENON_DRIVER_AOT_C_SHAPES_H_

#include <string>

#include "tenon/ir/function.h"

namespace tenon {

// C for a function `tenon_shapes_SYMBOL`, which takes the entry's arguments but the context, and
// fills in the outputs' shapes from the inputs'. It is empty if those shapes are fixed, or if the
// inputs do not decide them.
std::string CShapesFunctionFor(const PrimFunc& func);

// The C type of an argument of the entry.
std::string CTypeOf(const Param& param);

}  // namespace tenon

#endif  // TENON_DRIVER_AOT_C_SHAPES_H_
