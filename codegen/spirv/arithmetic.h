#ifndef TENON_CODEGEN_SPIRV_ARITHMETIC_H_
#define TENON_CODEGEN_SPIRV_ARITHMETIC_H_

#include "tenon/codegen/spirv/assembler.h"
#include "tenon/codegen/spirv/scalars.h"
#include "tenon/ir/data_type.h"
#include "tenon/ir/operation.h"

namespace tenon::spirv_backend {

// The language's operations on scalars, also where Vulkan leaves its own undefined.

// Requires: no floor division of floats.
Id EmitBinary(Scalars& s, BinaryOp op, DataType type, Id x, Id y);

// Requires: an intrinsic on numbers that ExpandMaths leaves alone. A unary one ignores `y`.
Id EmitIntrinsic(Scalars& s, Intrinsic intrinsic, DataType type, Id x, Id y);

}  // namespace tenon::spirv_backend

#endif  // TENON_CODEGEN_SPIRV_ARITHMETIC_H_
