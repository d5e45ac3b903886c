#ifndef TENON_TE_EXTERN_H_
#define TENON_TE_EXTERN_H_

#include <vector>

#include "tenon/ir/function.h"
#include "tenon/te/tensor.h"
#include "tenon/te/value.h"

namespace tenon::te {

// An operation that is written as a script. The function's first buffers are `inputs`, whose shapes
// decide its sizes, and `scalars` are its scalar parameters. Returns a tensor for each of its other
// buffers. The stage has the function's name.
//
// The function must write all of each output that is read, and no input.
Items<Tensor> Extern(const PrimFunc& func, const Tensors& inputs, const Values& scalars = {});

}  // namespace tenon::te

#endif  // TENON_TE_EXTERN_H_
