#ifndef TENON_TE_OPS_BITS_H_
#define TENON_TE_OPS_BITS_H_

#include <cstdint>
#include <string>

#include "tenon/ir/data_type.h"
#include "tenon/te/tensor.h"
#include "tenon/te/value.h"

namespace tenon::te::ops {

// These work along the last dimension, and put the least significant part first.

// The same bytes as another type, like NumPy's `view`. The last extent grows or shrinks to suit.
Tensor Reinterpret(const Tensor& x, DataType dtype, const std::string& name = "reinterpret");

// The uint8 fields of 1, 2, 4 or 8 bits that `bytes` holds, side by side.
Tensor UnpackBits(const Tensor& bytes, int bits, const std::string& name = "unpack_bits");

// The reverse, for the low bits of any integers. Zeros fill up the last byte of a row.
Tensor PackBits(const Tensor& fields, int bits, const std::string& name = "pack_bits");

// One of those fields, for use in a formula.
Value FieldOf(const Value& byte, const Value& field, int bits);

bool IsFieldWidth(int64_t bits);

}  // namespace tenon::te::ops

#endif  // TENON_TE_OPS_BITS_H_
