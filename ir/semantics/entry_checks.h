#ifndef TENON_IR_SEMANTICS_ENTRY_CHECKS_H_
#define TENON_IR_SEMANTICS_ENTRY_CHECKS_H_

#include <cstdint>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "dlpack/dlpack.h"
#include "tenon/ir/build.h"
#include "tenon/ir/expr.h"
#include "tenon/ir/function.h"
#include "tenon/ir/stmt.h"

namespace tenon {

// What Intrinsic::kTensorField(handle, field, argument) reads from a DLTensor.
// kTypeName, kData and kBuffer are pointers, and the rest are int64.
enum class TensorField : uint8_t {
  kIsNull,
  kDeviceType,
  kRank,
  kTypeCode,
  kTypeBits,
  kTypeLanes,
  kTypeName,  // The text of NameOfType, until the next is asked for.
  kHasShape,
  kExtent,  // Of dimension `argument`.
  kHasStrides,
  kStride,  // Of dimension `argument`. Requires kHasStrides.
  kHasData,
  kAddress,  // data + byte_offset
  kData,     // kAddress as a pointer, less `argument` bytes.
  kBuffer,   // data alone, which on a GPU is not an address.
  kByteOffset,
};

Expr FieldOf(const Param& param, TensorField field, const Expr& argument = Index(0));

// DLPack's kinds of element by their codes, in NumPy's words. Any later code counts as the last.
inline constexpr std::string_view kTypeKindNames[] = {"int",    "uint",    "float", "handle",
                                                      "bfloat", "complex", "bool",  "other"};
// Such as "float64" or "int8x4". A bool's name has no number of bits.
std::string NameOfType(DLDataType type);

// The statements that a call runs first. They check every tensor against its
// buffer, and define the function's sizes and its buffers' data variables. The
// interpreter and the code generator both run them, so both refuse the same
// calls with the same words. On a GPU, a data variable is the tensor's kBuffer.
absl::StatusOr<Stmt> EntryChecks(const PrimFunc& func, DLDeviceType device = kDLCPU);

// The value of `unknown` that makes `expr` equal the int64 `value`, where `expr`
// applies +, - and * to one occurrence of it. Null otherwise.
Expr SolveFor(const Var& unknown, const Expr& expr, const Expr& value);

}  // namespace tenon

#endif  // TENON_IR_SEMANTICS_ENTRY_CHECKS_H_
