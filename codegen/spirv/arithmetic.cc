#include "tenon/codegen/spirv/arithmetic.h"

#include <bit>
#include <cstdint>

#include "absl/functional/function_ref.h"
#include "spirv/unified1/GLSL.std.450.h"
#include "spirv/unified1/spirv.hpp11"
#include "tenon/ir/scalar.h"
#include "tenon/support/check.h"

namespace tenon::spirv_backend {
namespace {

using enum spv::Op;

Id Compare(Scalars& s, BinaryOp op, DataType type, Id x, Id y) {
  // From kEq to kGe, for floats, signed and unsigned integers.
  constexpr spv::Op kComparisons[][3] = {
      {OpFOrdEqual, OpIEqual, OpIEqual},
      {OpFUnordNotEqual, OpINotEqual, OpINotEqual},
      {OpFOrdLessThan, OpSLessThan, OpULessThan},
      {OpFOrdLessThanEqual, OpSLessThanEqual, OpULessThanEqual},
      {OpFOrdGreaterThan, OpSGreaterThan, OpUGreaterThan},
      {OpFOrdGreaterThanEqual, OpSGreaterThanEqual, OpUGreaterThanEqual}};
  const auto& row = kComparisons[static_cast<int>(op) - static_cast<int>(BinaryOp::kEq)];
  const Id left = s.Unpack(type, x);
  return s.Op(row[type.is_float() ? 0 : type.is_signed() ? 1 : 2], kBool, left, s.Unpack(type, y));
}

// Divides magnitudes: a remainder of negative numbers is undefined, as is anything by zero.
Id Divide(Scalars& s, BinaryOp op, DataType type, Id x, Id y) {
  const bool wants_rest = op == BinaryOp::kMod || op == BinaryOp::kFloorMod;
  const bool floors = op == BinaryOp::kFloorDiv || op == BinaryOp::kFloorMod;
  const Id zero = s.Int(type, 0);
  const uint64_t constant = s.assembler().ValueOf(y).value_or(0);
  if (constant == 1) return wants_rest ? zero : x;
  if (std::has_single_bit(constant) && constant <= INT32_MAX && (floors || !type.is_signed())) {
    if (wants_rest) return s.Op(OpBitwiseAnd, type, x, s.Int(type, constant - 1));
    return s.Op(type.is_signed() ? OpShiftRightArithmetic : OpShiftRightLogical, type, x,
                s.Int(kUInt32, std::countr_zero(constant)));
  }
  if (constant == 0) {
    const Id by_zero = s.Op(OpIEqual, kBool, y, zero);
    x = s.Select(type, by_zero, zero, x);
    y = s.Select(type, by_zero, s.Int(type, 1), y);
  }
  if (!type.is_signed()) return s.Op(wants_rest ? OpUMod : OpUDiv, type, x, y);
  const Id x_size = s.assembler().Glsl(GLSLstd450SAbs, s.TypeOf(type), x);
  const Id y_size = s.assembler().Glsl(GLSLstd450SAbs, s.TypeOf(type), y);
  const Id is_negative = s.Op(OpSLessThan, kBool, s.Op(OpBitwiseXor, type, x, y), zero);
  // Rounding the magnitude up is rounding a negative quotient down.
  const Id dividend =
      !floors ? x_size
              : s.Op(OpIAdd, type, x_size,
                     s.Select(type, is_negative, s.Op(OpISub, type, y_size, s.Int(type, 1)), zero));
  const Id size = s.Op(OpUDiv, type, dividend, y_size);
  const Id quotient = s.Select(type, is_negative, s.Op(OpSNegate, type, size), size);
  return s.FromBits(type,
                    wants_rest ? s.Op(OpISub, type, x, s.Op(OpIMul, type, quotient, y)) : quotient);
}

// An exact fmod, since OpFRem may be computed as x - y * trunc(x / y). It subtracts the largest y *
// 2^n that fits, until none does.
Id Remainder(Scalars& s, DataType type, Id x, Id y) {
  Assembler& a = s.assembler();
  const DataType bits = Scalars::BitsType(type);
  const int64_t exponent_one = int64_t{1} << (SignificandBits(type) - 1);
  const Id x_size = a.Glsl(GLSLstd450FAbs, s.TypeOf(type), x);
  const Id y_size = a.Glsl(GLSLstd450FAbs, s.TypeOf(type), y);
  const Id y_bits = s.ToBits(type, y_size);
  // A subnormal divisor counts as zero.
  const Id is_finite = s.Op(OpFOrdLessThan, kBool, x_size, s.Float(type, INFINITY));
  const Id is_defined = s.Op(OpLogicalAnd, kBool, is_finite,
                             s.Op(OpFOrdGreaterThanEqual, kBool, y_size,
                                  s.Constant(Scalar::FromBits(type, exponent_one))));
  const Id rest = a.Variable(spv::StorageClass::Function, s.TypeOf(type));
  a.Do(OpStore, rest, s.Select(type, is_defined, x_size, s.Float(type, 0)));
  a.While(
      [&] {
        return s.Op(OpLogicalAnd, kBool, is_defined,
                    s.Op(OpFOrdGreaterThanEqual, kBool, s.Op(OpLoad, type, rest), y_size));
      },
      [&] {
        const Id left = s.Op(OpLoad, type, rest);
        const Id gap = s.Op(OpISub, bits, s.ToBits(type, left), y_bits);
        const Id doublings =
            s.Op(OpBitwiseAnd, bits, gap, s.Constant(Scalar::FromBits(bits, -exponent_one)));
        a.Do(OpStore, rest,
             s.Op(OpFSub, type, left, s.FromBits(type, s.Op(OpIAdd, bits, y_bits, doublings))));
      });
  const Id result = s.CopySign(type, s.Op(OpLoad, type, rest), x);
  return s.Select(type, is_defined, result, s.Float(type, NAN));
}

Id FloatBinary(Scalars& s, BinaryOp op, DataType type, Id x, Id y) {
  constexpr spv::Op kOps[] = {OpFAdd, OpFSub, OpFMul, OpFDiv};
  if (op <= BinaryOp::kDiv) return s.FloatOp(kOps[static_cast<int>(op)], type, x, y);
  const Id rest = Remainder(s, type, x, y);
  if (op == BinaryOp::kMod) return rest;
  const Id zero = s.Float(type, 0);
  const Id is_negative = s.Op(OpFOrdLessThan, kBool, rest, zero);
  const Id opposed =
      s.Op(OpLogicalNotEqual, kBool, is_negative, s.Op(OpFOrdLessThan, kBool, y, zero));
  const Id wraps = s.Op(OpLogicalAnd, kBool, opposed, s.Op(OpFUnordNotEqual, kBool, rest, zero));
  return s.Select(type, wraps, s.FloatOp(OpFAdd, type, rest, y), rest);
}

Id FloatIntrinsic(Scalars& s, Intrinsic intrinsic, DataType type, Id x, Id y) {
  const auto glsl = [&](GLSLstd450 function) {
    return s.assembler().Glsl(function, s.TypeOf(type), x);
  };
  switch (intrinsic) {
    case Intrinsic::kAbs:
      return glsl(GLSLstd450FAbs);
    case Intrinsic::kFloor:
      return glsl(GLSLstd450Floor);
    case Intrinsic::kCeil:
      return glsl(GLSLstd450Ceil);
    case Intrinsic::kTrunc:
      return glsl(GLSLstd450Trunc);
    case Intrinsic::kRound:
      return glsl(GLSLstd450RoundEven);
    case Intrinsic::kSqrt: {
      const Id root = glsl(GLSLstd450Sqrt);
      const Id is_negative = s.Op(OpFOrdLessThan, kBool, x, s.Float(type, 0));
      const Id is_zero = s.Op(OpFOrdEqual, kBool, x, s.Float(type, 0));
      return s.Select(type, is_negative, s.Float(type, NAN), s.Select(type, is_zero, x, root));
    }
    case Intrinsic::kCopysign:
      return s.CopySign(type, x, y);
    case Intrinsic::kIsNan:
      return s.Op(OpIsNan, kBool, x);
    case Intrinsic::kIsInf:
      return s.Op(OpIsInf, kBool, x);
    case Intrinsic::kIsFinite:
      // A device that keeps infinities and NaNs promises it for comparisons, and not for FAbs.
      return s.Op(OpLogicalAnd, kBool, s.Op(OpFOrdLessThan, kBool, x, s.Float(type, INFINITY)),
                  s.Op(OpFOrdGreaterThan, kBool, x, s.Float(type, -INFINITY)));
    default:
      FailInvariant(std::string(InfoOf(intrinsic).name) + " has no instruction");
  }
}

Id Shift(Scalars& s, Intrinsic intrinsic, DataType type, Id x, Id count) {
  const bool keeps_sign = intrinsic == Intrinsic::kShiftRight && type.is_signed();
  const spv::Op op = keeps_sign                           ? OpShiftRightArithmetic
                     : intrinsic == Intrinsic::kShiftLeft ? OpShiftLeftLogical
                                                          : OpShiftRightLogical;
  if (s.assembler().ValueOf(count).value_or(type.bits) < type.bits)
    return s.FromBits(type, s.Op(op, type, x, count));
  const Id most = s.Int(type, type.bits - 1);
  const Id in_range = s.Op(OpULessThanEqual, kBool, count, most);
  const Id shifted = s.Op(op, type, x, s.Select(type, in_range, count, most));
  return keeps_sign ? shifted : s.FromBits(type, s.Select(type, in_range, shifted, s.Int(type, 0)));
}

// Vulkan counts bits only in 32 at a time.
Id CountOnes(Scalars& s, DataType type, Id bits) {
  if (type.bits < 64) return s.Op(OpBitCount, kUInt32, bits);
  const Id low = CountOnes(s, kUInt32, s.Op(OpUConvert, kUInt32, bits));
  const Id high = s.Op(OpShiftRightLogical, type, bits, s.Int(kUInt32, 32));
  return s.Op(OpIAdd, kUInt32, low, CountOnes(s, kUInt32, s.Op(OpUConvert, kUInt32, high)));
}

// A bool is an unsigned integer of one bit.
Id OnOneBit(Scalars& s, Id x, Id y, bool gives_bool, absl::FunctionRef<Id(Id, Id)> operation) {
  const Id left = s.ToBits(kBool, x);
  const Id result = operation(left, s.ToBits(kBool, y));
  return gives_bool ? result
                    : s.FromBits(kBool, s.Op(OpBitwiseAnd, kUInt32, result, s.Int(kUInt32, 1)));
}

}  // namespace

Id EmitBinary(Scalars& s, BinaryOp op, DataType type, Id x, Id y) {
  if (IsLogical(op)) return s.Op(op == BinaryOp::kAnd ? OpLogicalAnd : OpLogicalOr, kBool, x, y);
  if (type.is_bool())
    return OnOneBit(s, x, y, IsComparison(op),
                    [&](Id a, Id b) { return EmitBinary(s, op, kUInt32, a, b); });
  if (IsComparison(op)) return Compare(s, op, type, x, y);
  if (op == BinaryOp::kMin || op == BinaryOp::kMax) {
    Id takes_y = Compare(s, op == BinaryOp::kMin ? BinaryOp::kLt : BinaryOp::kGt, type, y, x);
    if (type.is_float())
      takes_y = s.Op(OpLogicalOr, kBool, takes_y, s.Op(OpIsNan, kBool, s.Unpack(type, y)));
    return s.Select(type, takes_y, y, x);
  }
  if (type.is_float()) {
    const Id left = s.Unpack(type, x);
    return s.Pack(type, FloatBinary(s, op, Scalars::ArithmeticType(type), left, s.Unpack(type, y)));
  }
  constexpr spv::Op kOps[] = {OpIAdd, OpISub, OpIMul};
  return op <= BinaryOp::kMul ? s.FromBits(type, s.Op(kOps[static_cast<int>(op)], type, x, y))
                              : Divide(s, op, type, x, y);
}

Id EmitIntrinsic(Scalars& s, Intrinsic intrinsic, DataType type, Id x, Id y) {
  if (type.is_bool())
    return OnOneBit(s, x, y, false,
                    [&](Id a, Id b) { return EmitIntrinsic(s, intrinsic, kUInt32, a, b); });
  if (type.is_float()) {
    const Id left = s.Unpack(type, x);
    const Id result = FloatIntrinsic(s, intrinsic, Scalars::ArithmeticType(type), left,
                                     intrinsic == Intrinsic::kCopysign ? s.Unpack(type, y) : left);
    return InfoOf(intrinsic).signature == Signature::kFloatTest ? result : s.Pack(type, result);
  }
  switch (intrinsic) {
    case Intrinsic::kAbs:
      return type.is_signed()
                 ? s.FromBits(type, s.assembler().Glsl(GLSLstd450SAbs, s.TypeOf(type), x))
                 : x;
    case Intrinsic::kBitwiseAnd:
      return s.Op(OpBitwiseAnd, type, x, y);
    case Intrinsic::kBitwiseOr:
      return s.Op(OpBitwiseOr, type, x, y);
    case Intrinsic::kBitwiseXor:
      return s.Op(OpBitwiseXor, type, x, y);
    case Intrinsic::kBitwiseNot:
      return s.FromBits(type, s.Op(OpNot, type, x));
    case Intrinsic::kPopcount:
      return s.Cast(kUInt32, type, CountOnes(s, type, s.ToBits(type, x)));
    case Intrinsic::kClz: {
      const Id highest = s.HighestBit(type, s.ToBits(type, x));
      return s.Cast(kUInt32, type, s.Op(OpISub, kUInt32, s.Int(kUInt32, type.bits - 1), highest));
    }
    default:
      return Shift(s, intrinsic, type, x, y);
  }
}

}  // namespace tenon::spirv_backend
