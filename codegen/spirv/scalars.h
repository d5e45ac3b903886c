#ifndef TENON_CODEGEN_SPIRV_SCALARS_H_
#define TENON_CODEGEN_SPIRV_SCALARS_H_

#include <cstdint>

#include "spirv/unified1/spirv.hpp11"
#include "tenon/codegen/spirv/assembler.h"
#include "tenon/codegen/spirv/shader_state.h"
#include "tenon/ir/data_type.h"
#include "tenon/ir/expr.h"
#include "tenon/ir/scalar.h"

namespace tenon::spirv_backend {

// How scalars are held, and casts between them.
//
// A type of under 32 bits is held in 32, so that it needs nothing of the device: an
// integer extended by its sign, and a float as its bits.
class Scalars {
 public:
  explicit Scalars(ShaderState& state) : state_(state), a_(state.assembler) {}

  Id TypeOf(DataType type);
  Id Constant(const Scalar& value);
  Id Int(DataType type, int64_t value) { return Constant(Scalar::FromInt(type, value)); }
  Id Float(DataType type, double value) { return Constant(Scalar::FromDouble(type, value)); }

  // An instruction whose result has `type`.
  template <class... Operands>
  Id Op(spv::Op op, DataType type, Operands... operands) {
    return a_.Op(op, TypeOf(type), operands...);
  }
  Id Select(DataType type, Id condition, Id if_true, Id if_false) {
    return Op(spv::Op::OpSelect, type, condition, if_true, if_false);
  }
  // Float arithmetic, which the driver may neither fuse nor reorder.
  Id FloatOp(spv::Op op, DataType type, Id x, Id y);
  Id Fma(DataType type, Id x, Id y, Id z);

  // To and from the bits that memory holds, in the low end of BitsType(type).
  static DataType BitsType(DataType type) { return type.bits == 64 ? kUInt64 : kUInt32; }
  Id ToBits(DataType type, Id value);
  // The bits above the type's may be anything.
  Id FromBits(DataType type, Id bits);

  // The float that arithmetic on `type` is done in, and conversions to and from it.
  static DataType ArithmeticType(DataType type) {
    return type.is_float() && type.bits == 16 ? kFloat32 : type;
  }
  Id Unpack(DataType type, Id value);
  Id Pack(DataType type, Id value);

  Id Cast(DataType from, DataType to, Id value);
  Id CopySign(DataType type, Id magnitude, Id sign);
  // Of 32 or 64 bits. It is -1 for 0.
  Id HighestBit(DataType type, Id bits);

  Assembler& assembler() const { return a_; }

 private:
  // Keeps the driver from joining a conversion of `value` to the one that made it, and so skipping
  // its rounding.
  Id Rounded(DataType type, Id value) { return CopySign(type, value, value); }
  Id FloatToInt(DataType from, DataType to, Id value);
  // To a float32 whose last bit says whether it is inexact, so that rounding it again does no harm.
  Id RoundToOdd(DataType from, Id value);

  ShaderState& state_;
  Assembler& a_;
};

}  // namespace tenon::spirv_backend

#endif  // TENON_CODEGEN_SPIRV_SCALARS_H_
