#include "tenon/codegen/spirv/scalars.h"

#include <cmath>

#include "spirv/unified1/GLSL.std.450.h"
#include "tenon/ir/gpu.h"

namespace tenon::spirv_backend {

using enum spv::Op;

Id Scalars::TypeOf(DataType type) {
  if (type.is_bool()) return a_.Bool();
  const bool is_wide = type.bits == 64;
  if (!type.is_float() || type.bits == 16) {
    if (is_wide) state_.Require(GpuFeature::kInt64, "64-bit integer arithmetic");
    return a_.Int(is_wide ? 64 : 32);
  }
  if (is_wide) state_.Require(GpuFeature::kFloat64, "float64");
  for (const GpuFeature mode :
       {is_wide ? GpuFeature::kPreserveFloat64 : GpuFeature::kPreserveFloat32,
        is_wide ? GpuFeature::kRoundFloat64 : GpuFeature::kRoundFloat32}) {
    if (state_.gpu.Has(mode)) state_.Require(mode, "");
  }
  return a_.Type(OpTypeFloat, type.bits);
}

Id Scalars::Constant(const Scalar& value) {
  return value.type().is_bool()
             ? a_.Truth(value.bits() != 0)
             : a_.Constant(TypeOf(value.type()), value.bits(), value.type().bits);
}

Id Scalars::FloatOp(spv::Op op, DataType type, Id x, Id y) {
  const Id result = Op(op, type, x, y);
  a_.Decorate(result, spv::Decoration::NoContraction);
  return result;
}

Id Scalars::Fma(DataType type, Id x, Id y, Id z) {
  const Id result = a_.Glsl(GLSLstd450Fma, TypeOf(ArithmeticType(type)), Unpack(type, x),
                            Unpack(type, y), Unpack(type, z));
  a_.Decorate(result, spv::Decoration::NoContraction);
  return Pack(type, result);
}

// Reads a float64's sign through 32-bit words, since a device may lack 64-bit integers.
Id Scalars::CopySign(DataType type, Id magnitude, Id sign) {
  const Id top = type == kFloat32
                     ? ToBits(type, sign)
                     : Op(OpCompositeExtract, kUInt32,
                          a_.Op(OpBitcast, a_.Type(OpTypeVector, a_.Int(), 2), sign), 1);
  const Id size = a_.Glsl(GLSLstd450FAbs, TypeOf(type), magnitude);
  return Select(type, Op(OpSLessThan, kBool, top, a_.Word(0)), Op(OpFNegate, type, size), size);
}

Id Scalars::ToBits(DataType type, Id value) {
  if (type.is_bool()) return Select(kUInt32, value, a_.Word(1), a_.Word(0));
  if (type.bits < 32)
    return type.is_signed() ? FromBits({TypeKind::kUInt, type.bits}, value) : value;
  return type.is_float() ? Op(OpBitcast, BitsType(type), value) : value;
}

Id Scalars::FromBits(DataType type, Id bits) {
  if (type.bits >= 32) return type.is_float() ? Op(OpBitcast, type, bits) : bits;
  if (type.is_signed()) return Op(OpBitFieldSExtract, type, bits, a_.Word(0), a_.Word(type.bits));
  const Id low = Op(OpBitwiseAnd, kUInt32, bits, a_.Word((1 << type.bits) - 1));
  return type.is_bool() ? Op(OpINotEqual, kBool, low, a_.Word(0)) : low;
}

Id Scalars::Unpack(DataType type, Id value) {
  if (type == kBFloat16)
    return Op(OpBitcast, kFloat32, Op(OpShiftLeftLogical, kUInt32, value, a_.Word(16)));
  if (type != kFloat16) return value;
  const Id pair =
      a_.Glsl(GLSLstd450UnpackHalf2x16, a_.Type(OpTypeVector, TypeOf(kFloat32), 2), value);
  return Op(OpCompositeExtract, kFloat32, pair, 0);
}

// Rounds with integer arithmetic, since Vulkan leaves open which way its own conversion rounds.
Id Scalars::Pack(DataType type, Id value) {
  if (ArithmeticType(type) == type) return value;
  const auto with = [&](spv::Op op, Id x, uint32_t constant) {
    return Op(op, kUInt32, x, a_.Word(constant));
  };
  const auto below = [&](Id x, uint32_t constant) {
    return Op(OpULessThan, kBool, x, a_.Word(constant));
  };
  const auto rounded_off = [&](Id x, int count) {
    const Id is_odd = with(OpBitwiseAnd, with(OpShiftRightLogical, x, count), 1);
    return with(OpShiftRightLogical,
                Op(OpIAdd, kUInt32, with(OpIAdd, x, (1 << (count - 1)) - 1), is_odd), count);
  };
  const Id bits = ToBits(kFloat32, value);
  const Id magnitude = with(OpBitwiseAnd, bits, 0x7FFFFFFF);
  Id packed = 0;
  if (type == kBFloat16) {
    packed = rounded_off(magnitude, 16);
  } else {
    // Adding 0.5 rounds a subnormal into the low bits.
    const Id sum = Op(OpFAdd, kFloat32, FromBits(kFloat32, magnitude), Float(kFloat32, 0.5));
    const Id subnormal = with(OpISub, ToBits(kFloat32, sum), 126 << 23);
    const Id normal = rounded_off(with(OpISub, magnitude, 112 << 23), 13);
    packed = Select(type, below(magnitude, 113 << 23), subnormal,
                    Select(type, below(normal, 0x7C00), normal, a_.Word(0x7C00)));
  }
  packed = Select(type, below(magnitude, 0x7F800001), packed, Float(type, NAN));
  return Op(OpBitwiseOr, type, packed,
            with(OpBitwiseAnd, with(OpShiftRightLogical, bits, 16), 0x8000));
}

Id Scalars::HighestBit(DataType type, Id bits) {
  if (type.bits < 64) return a_.Glsl(GLSLstd450FindUMsb, a_.Int(), bits);
  const Id high = Op(OpUConvert, kUInt32, Op(OpShiftRightLogical, type, bits, a_.Word(32)));
  return Select(kUInt32, Op(OpIEqual, kBool, high, a_.Word(0)),
                HighestBit(kUInt32, Op(OpUConvert, kUInt32, bits)),
                Op(OpIAdd, kUInt32, HighestBit(kUInt32, high), a_.Word(32)));
}

Id Scalars::RoundToOdd(DataType from, Id value) {
  if (from.bits < 32 || from == kFloat32) return Cast(from, kFloat32, value);
  if (from == kFloat64) {
    const Id nearest = Op(OpFConvert, kFloat32, value);
    const Id back = Cast(kFloat32, kFloat64, nearest);
    const auto size = [&](Id x) { return a_.Glsl(GLSLstd450FAbs, TypeOf(kFloat64), x); };
    const Id overshot = ToBits(kBool, Op(OpFOrdGreaterThan, kBool, size(back), size(value)));
    const Id is_inexact = ToBits(kBool, Op(OpFOrdNotEqual, kBool, back, value));
    return FromBits(
        kFloat32, Op(OpBitwiseOr, kUInt32, Op(OpISub, kUInt32, ToBits(kFloat32, nearest), overshot),
                     is_inexact));
  }
  // The low bits that a float32 cannot hold are folded into one sticky bit, its last.
  const Id size = from.is_signed() ? a_.Glsl(GLSLstd450SAbs, TypeOf(from), value) : value;
  const Id excess =
      Op(OpISub, kInt32, HighestBit(from, Op(OpBitwiseOr, from, size, Int(from, 1 << 23))),
         a_.Word(23));
  const Id mask =
      Op(OpISub, from, Op(OpShiftLeftLogical, from, Int(from, 1), excess), Int(from, 1));
  const Id sticky =
      Op(OpBitwiseOr, from, size, Op(OpIAdd, from, Op(OpBitwiseAnd, from, size, mask), mask));
  const Id result =
      Op(OpConvertUToF, kFloat32, Op(OpBitwiseAnd, from, sticky, Op(OpNot, from, mask)));
  return from.is_signed() ? Select(kFloat32, Op(OpSLessThan, kBool, value, Int(from, 0)),
                                   Op(OpFNegate, kFloat32, result), result)
                          : result;
}

Id Scalars::FloatToInt(DataType from, DataType to, Id value) {
  const Scalar lowest = Scalar::Lowest(to);
  const Id too_high = Op(OpFOrdGreaterThanEqual, kBool, value,
                         Float(from, std::ldexp(1.0, to.bits - to.is_signed())));
  const Id too_low = Op(OpFOrdLessThanEqual, kBool, value, Float(from, lowest.ToDouble()));
  const Id converted = Select(to, Op(OpIsNan, kBool, value), Int(to, 0),
                              Op(to.is_signed() ? OpConvertFToS : OpConvertFToU, to, value));
  return Select(to, too_high, Constant(Scalar::Highest(to)),
                Select(to, too_low, Constant(lowest), converted));
}

Id Scalars::Cast(DataType from, DataType to, Id value) {
  if (from == to) return value;
  if (from.is_bool()) return Select(to, value, Int(to, 1), Int(to, 0));
  if (ArithmeticType(from) != from) return Cast(kFloat32, to, Unpack(from, value));
  if (ArithmeticType(to) != to) return Pack(to, RoundToOdd(from, value));
  if (to.is_bool())
    return Op(from.is_float() ? OpFUnordNotEqual : OpINotEqual, to, value, Int(from, 0));
  if (from.is_float() && to.is_float())
    return Op(OpFConvert, to, to == kFloat64 ? Rounded(from, value) : value);
  if (from.is_float()) return FloatToInt(from, to, Rounded(from, value));
  if (to.is_float()) return Op(from.is_signed() ? OpConvertSToF : OpConvertUToF, to, value);
  if (BitsType(from) != BitsType(to))
    value = Op(from.is_signed() && to.bits == 64 ? OpSConvert : OpUConvert, to, value);
  return FromBits(to, value);
}

}  // namespace tenon::spirv_backend
