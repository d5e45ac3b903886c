#include "tenon/codegen/llvm/emit_arithmetic.h"

#include <cmath>
#include <cstdint>
#include <utility>

#include "absl/strings/str_cat.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/PatternMatch.h"
#include "tenon/codegen/llvm/avx512.h"

namespace tenon::llvm_backend {

namespace {

bool IsSmallFloat(DataType type) { return type.is_float() && type.bits == 16; }
llvm::Value* IntLike(llvm::Value* like, int64_t value) {
  return llvm::ConstantInt::getSigned(like->getType(), value);
}
llvm::Value* FloatLike(llvm::Value* like, double value) {
  return llvm::ConstantFP::get(like->getType(), value);
}

}  // namespace

llvm::Type* ArithmeticEmitter::TypeOf(DataType type) const {
  llvm::Type* element = type.is_bool()               ? b_.getInt1Ty()
                        : !type.is_number()          ? b_.getPtrTy()
                        : type.element() == kFloat32 ? b_.getFloatTy()
                        : type.element() == kFloat64
                            ? b_.getDoubleTy()
                            : static_cast<llvm::Type*>(b_.getIntNTy(type.bits));
  return type.is_vector() ? llvm::FixedVectorType::get(element, type.lanes) : element;
}

llvm::Value* ArithmeticEmitter::EmitConstant(const Scalar& value) {
  const DataType type = value.type();
  const llvm::APInt bits(type.is_bool() ? 1 : type.bits, value.bits(), type.is_signed());
  return b_.CreateBitOrPointerCast(b_.getInt(bits), TypeOf(type));
}

llvm::Value* ArithmeticEmitter::Unpack16(llvm::Value* value, DataType type) {
  if (!IsSmallFloat(type)) return value;
  llvm::Type* floats = TypeOf(kFloat32.with_lanes(type.lanes));
  if (type.kind == TypeKind::kFloat && instructions_.converts_half) {
    return b_.CreateFPExt(b_.CreateBitCast(value, floats->getWithNewType(b_.getHalfTy())), floats);
  }
  llvm::Value* bits = b_.CreateZExt(value, floats->getWithNewType(b_.getInt32Ty()));
  if (type.kind == TypeKind::kBFloat) return b_.CreateBitCast(b_.CreateShl(bits, 16), floats);
  // Multiplying moves the exponent's bias, and normalizes a subnormal.
  llvm::Value* moved = b_.CreateShl(b_.CreateAnd(bits, 0x7FFF), 13);
  llvm::Value* finite =
      b_.CreateFMul(b_.CreateBitCast(moved, floats), llvm::ConstantFP::get(floats, 0x1p112));
  llvm::Value* magnitude =
      b_.CreateSelect(b_.CreateICmpUGE(moved, IntLike(bits, 0x7C00 << 13)),
                      b_.CreateOr(moved, 0x7F800000), b_.CreateBitCast(finite, bits->getType()));
  return b_.CreateBitCast(b_.CreateOr(magnitude, b_.CreateShl(b_.CreateAnd(bits, 0x8000), 16)),
                          floats);
}

llvm::Value* ArithmeticEmitter::Pack16(llvm::Value* value, DataType type) {
  if (!IsSmallFloat(type)) return value;
  llvm::Type* floats = value->getType();
  if (type.kind == TypeKind::kFloat && instructions_.converts_half) {
    return b_.CreateBitCast(b_.CreateFPTrunc(value, floats->getWithNewType(b_.getHalfTy())),
                            TypeOf(type));
  }
  llvm::Value* bits = b_.CreateBitCast(value, floats->getWithNewType(b_.getInt32Ty()));
  llvm::Value* magnitude = b_.CreateAnd(bits, 0x7FFFFFFF);
  const auto without_low_bits = [&](llvm::Value* x, int count) {
    llvm::Value* to_even =
        b_.CreateAdd(b_.CreateAnd(b_.CreateLShr(x, count), 1), IntLike(x, (1 << (count - 1)) - 1));
    return b_.CreateLShr(b_.CreateAdd(x, to_even), count);
  };
  llvm::Value* packed = without_low_bits(magnitude, 16);
  if (type.kind == TypeKind::kFloat) {
    // Adding 0.5 rounds a subnormal into the low bits.
    llvm::Value* half = FloatLike(value, 0.5);
    llvm::Value* sum = b_.CreateFAdd(b_.CreateBitCast(magnitude, floats), half);
    llvm::Value* subnormal = b_.CreateSub(b_.CreateBitCast(sum, bits->getType()),
                                          b_.CreateBitCast(half, bits->getType()));
    llvm::Value* normal = without_low_bits(b_.CreateSub(magnitude, IntLike(bits, 112 << 23)), 13);
    packed = b_.CreateSelect(
        b_.CreateICmpULT(magnitude, IntLike(bits, 113 << 23)), subnormal,
        b_.CreateBinaryIntrinsic(llvm::Intrinsic::umin, normal, IntLike(bits, 0x7C00)));
  }
  packed = b_.CreateSelect(b_.CreateFCmpUNO(value, value),
                           IntLike(bits, Scalar::FromDouble(type.element(), NAN).bits()), packed);
  return b_.CreateTrunc(b_.CreateOr(packed, b_.CreateAnd(b_.CreateLShr(bits, 16), 0x8000)),
                        TypeOf(type));
}

llvm::Value* ArithmeticEmitter::RoundToOdd(llvm::Value* value, DataType type) {
  const DataType single = kFloat32.with_lanes(type.lanes);
  if (type.bits < 32 || type == single) return EmitCast(value, type, single);
  if (type.is_integer() && type.bits == 64) {
    // Beyond 53 bits, one sticky bit stands for the low 11.
    llvm::Value* sticky = b_.CreateAnd(
        b_.CreateOr(value, b_.CreateAdd(b_.CreateAnd(value, 0x7FF), IntLike(value, 0x7FF))),
        IntLike(value, ~0x7FF));
    llvm::Value* size = type.is_signed() ? Bits(Intrinsic::kAbs, true, value, value) : value;
    value =
        b_.CreateSelect(b_.CreateICmpUGE(size, IntLike(value, int64_t{1} << 53)), sticky, value);
  }
  llvm::Value* exact = EmitCast(value, type, kFloat64.with_lanes(type.lanes));
  llvm::Value* nearest = b_.CreateFPTrunc(exact, TypeOf(single));
  llvm::Value* back = b_.CreateFPExt(nearest, exact->getType());
  llvm::Type* ints = TypeOf(kInt32.with_lanes(type.lanes));
  llvm::Value* overshot =
      b_.CreateFCmpOGT(Maths(Intrinsic::kAbs, {back}), Maths(Intrinsic::kAbs, {exact}));
  llvm::Value* toward_zero =
      b_.CreateSub(b_.CreateBitCast(nearest, ints), b_.CreateZExt(overshot, ints));
  return b_.CreateBitCast(
      b_.CreateOr(toward_zero, b_.CreateZExt(b_.CreateFCmpONE(back, exact), ints)), TypeOf(single));
}

llvm::Value* ArithmeticEmitter::EmitCast(llvm::Value* value, DataType from, DataType to) {
  if (from == to) return value;
  if (IsSmallFloat(from))
    return EmitCast(Unpack16(value, from), kFloat32.with_lanes(from.lanes), to);
  if (IsSmallFloat(to)) return Pack16(RoundToOdd(value, from), to);
  if (to.is_bool())
    return Compare(BinaryOp::kNe, from, value, llvm::Constant::getNullValue(value->getType()));
  llvm::Type* type = TypeOf(to);
  if (from.is_float() && to.is_float()) return b_.CreateFPCast(value, type);
  if (from.is_float() && from.is_vector() && to.bits <= 32) return Saturated(value, from, to);
  if (from.is_float()) {
    return b_.CreateIntrinsic(
        to.is_signed() ? llvm::Intrinsic::fptosi_sat : llvm::Intrinsic::fptoui_sat,
        {type, value->getType()}, {value});
  }
  if (to.is_float())
    return from.is_signed() ? b_.CreateSIToFP(value, type) : b_.CreateUIToFP(value, type);
  return b_.CreateIntCast(value, type, from.is_signed());
}

// LLVM would take a vector apart for its own saturating conversion.
llvm::Value* ArithmeticEmitter::Saturated(llvm::Value* value, DataType from, DataType to) {
  const double end = std::ldexp(1.0, to.bits - to.is_signed());
  const double low = to.is_signed() ? -end : 0;
  // The greatest integer is no float32 if it has 32 bits.
  const double high =
      from.bits == 32 && to.bits == 32 ? std::nextafter(static_cast<float>(end), 0.0F) : end - 1;
  const auto number = [&](double x) { return llvm::ConstantFP::get(value->getType(), x); };
  llvm::Value* clamped = b_.CreateSelect(b_.CreateFCmpOGT(value, number(low)), value, number(low));
  clamped = b_.CreateSelect(b_.CreateFCmpOLT(clamped, number(high)), clamped, number(high));
  llvm::Type* type = TypeOf(to);
  llvm::Type* word = TypeOf(kInt32.with_lanes(to.lanes));
  llvm::Value* result =
      high > INT32_MAX ? b_.CreateFPToUI(clamped, word) : b_.CreateFPToSI(clamped, word);
  if (high < end - 1)
    result = b_.CreateSelect(b_.CreateFCmpOGT(value, number(high)),
                             llvm::ConstantInt::get(word, static_cast<uint64_t>(end - 1)), result);
  if (to.is_signed())
    result =
        b_.CreateSelect(b_.CreateFCmpORD(value, value), result, llvm::Constant::getNullValue(word));
  return b_.CreateTrunc(result, type);
}

llvm::Value* ArithmeticEmitter::Compare(BinaryOp op, DataType type, llvm::Value* x,
                                        llvm::Value* y) {
  using enum llvm::CmpInst::Predicate;
  // From kEq to kGe, for floats, signed and unsigned integers.
  constexpr llvm::CmpInst::Predicate kPredicates[][3] = {
      {FCMP_OEQ, ICMP_EQ, ICMP_EQ},   {FCMP_UNE, ICMP_NE, ICMP_NE},
      {FCMP_OLT, ICMP_SLT, ICMP_ULT}, {FCMP_OLE, ICMP_SLE, ICMP_ULE},
      {FCMP_OGT, ICMP_SGT, ICMP_UGT}, {FCMP_OGE, ICMP_SGE, ICMP_UGE},
  };
  const auto& row = kPredicates[static_cast<int>(op) - static_cast<int>(BinaryOp::kEq)];
  return b_.CreateCmp(row[type.is_float()    ? 0
                          : type.is_signed() ? 1
                                             : 2],
                      Unpack16(x, type), Unpack16(y, type));
}

llvm::Value* ArithmeticEmitter::EmitBinary(BinaryOp op, DataType type, llvm::Value* x,
                                           llvm::Value* y) {
  if (IsComparison(op)) return Compare(op, type, x, y);
  if (op == BinaryOp::kMin || op == BinaryOp::kMax) return Extreme(op, type, x, y);
  if (type.is_float() && op == BinaryOp::kFloorDiv) {
    return EmitIntrinsic(Intrinsic::kFloor, type, {EmitBinary(BinaryOp::kDiv, type, x, y)});
  }
  if (type.is_float()) return Pack16(FloatBinary(op, Unpack16(x, type), Unpack16(y, type)), type);
  switch (op) {
    case BinaryOp::kAdd:
      return b_.CreateAdd(x, y);
    case BinaryOp::kSub:
      return b_.CreateSub(x, y);
    case BinaryOp::kMul:
      return b_.CreateMul(x, y);
    case BinaryOp::kAnd:
      return b_.CreateAnd(x, y);
    case BinaryOp::kOr:
      return b_.CreateOr(x, y);
    default:
      return Divide(op, type.is_signed(), x, y);
  }
}

// `y < x ? y : x` is one instruction of x86, and gives x if either is NaN. So only a NaN in y needs
// more.
llvm::Value* ArithmeticEmitter::Extreme(BinaryOp op, DataType type, llvm::Value* x,
                                        llvm::Value* y) {
  namespace pattern = llvm::PatternMatch;
  // Swapping the operands changes the result only between 0 and -0. A nonzero constant thus goes
  // second, where its test for NaN folds away.
  const llvm::APFloat* constant = nullptr;
  if (pattern::match(x, pattern::m_APFloat(constant)) && !constant->isZero()) std::swap(x, y);
  llvm::Value* extreme = b_.CreateSelect(
      Compare(op == BinaryOp::kMin ? BinaryOp::kLt : BinaryOp::kGt, type, y, x), y, x);
  if (!type.is_float()) return extreme;
  if (instructions_.has_avx512 && y->getType()->getScalarType()->isFloatTy() &&
      type.lanes % 16 == 0 && !llvm::isa<llvm::Constant>(y))
    return UnlessNan(b_, extreme, y);
  return b_.CreateSelect(Compare(BinaryOp::kEq, type, y, y), extreme, y);
}

llvm::Value* ArithmeticEmitter::Fma(llvm::Value* x, llvm::Value* y, llvm::Value* z) {
  if (instructions_.has_fma || x->getType()->getScalarType()->isDoubleTy())
    return b_.CreateFMA(x, y, z);
  // LLVM would call the C library for each lane. A double holds the product exactly, and a sum
  // whose last bit says whether it is inexact can be rounded a second time without harm.
  llvm::Type* doubles = x->getType()->getWithNewType(b_.getDoubleTy());
  llvm::Type* words = doubles->getWithNewType(b_.getInt64Ty());
  llvm::Value* product = b_.CreateFMul(b_.CreateFPExt(x, doubles), b_.CreateFPExt(y, doubles));
  llvm::Value* addend = b_.CreateFPExt(z, doubles);
  llvm::Value* sum = b_.CreateFAdd(product, addend);
  llvm::Value* from_addend = b_.CreateFSub(sum, product);
  llvm::Value* from_product = b_.CreateFSub(product, b_.CreateFSub(sum, from_addend));
  llvm::Value* lost = b_.CreateFAdd(from_product, b_.CreateFSub(addend, from_addend));
  llvm::Value* bits = b_.CreateBitCast(sum, words);
  llvm::Value* overshot = b_.CreateLShr(b_.CreateXor(bits, b_.CreateBitCast(lost, words)), 63);
  llvm::Value* odd = b_.CreateBitCast(b_.CreateOr(b_.CreateSub(bits, overshot), 1), doubles);
  return b_.CreateFPTrunc(b_.CreateSelect(b_.CreateFCmpONE(lost, FloatLike(lost, 0)), odd, sum),
                          x->getType());
}

llvm::Value* ArithmeticEmitter::FloatBinary(BinaryOp op, llvm::Value* x, llvm::Value* y) {
  if (op == BinaryOp::kAdd) return b_.CreateFAdd(x, y);
  if (op == BinaryOp::kSub) return b_.CreateFSub(x, y);
  if (op == BinaryOp::kMul) return b_.CreateFMul(x, y);
  if (op == BinaryOp::kDiv) return b_.CreateFDiv(x, y);
  llvm::Value* rest = CallLibm("fmod", {x, y});
  if (op == BinaryOp::kMod) return rest;
  llvm::Value* zero = FloatLike(x, 0);
  llvm::Value* opposed = b_.CreateXor(b_.CreateFCmpOLT(rest, zero), b_.CreateFCmpOLT(y, zero));
  return b_.CreateSelect(b_.CreateAnd(b_.CreateFCmpUNE(rest, zero), opposed),
                         b_.CreateFAdd(rest, y), rest);
}

llvm::Value* ArithmeticEmitter::Divide(BinaryOp op, bool is_signed, llvm::Value* x,
                                       llvm::Value* y) {
  const bool wants_rest = op == BinaryOp::kMod || op == BinaryOp::kFloorMod;
  const bool floors = op == BinaryOp::kFloorDiv || op == BinaryOp::kFloorMod;
  if (auto* constant = llvm::dyn_cast<llvm::Constant>(y);
      constant != nullptr && floors && is_signed) {
    const auto* divisor = llvm::dyn_cast_or_null<llvm::ConstantInt>(
        y->getType()->isVectorTy() ? constant->getSplatValue() : constant);
    if (divisor != nullptr && !divisor->isNegative() && divisor->getValue().isPowerOf2()) {
      return wants_rest ? b_.CreateAnd(x, divisor->getZExtValue() - 1)
                        : b_.CreateAShr(x, divisor->getValue().logBase2());
    }
  }
  // The instruction traps on 0, and on -1 with the least dividend, so those divide by 1.
  llvm::Value* zero = IntLike(x, 0);
  llvm::Value* by_zero = b_.CreateICmpEQ(y, zero);
  llvm::Value* negates = is_signed ? b_.CreateICmpEQ(y, IntLike(y, -1)) : by_zero;
  llvm::Value* safe = b_.CreateSelect(b_.CreateOr(by_zero, negates), IntLike(y, 1), y);
  llvm::Value* quotient = is_signed ? b_.CreateSDiv(x, safe) : b_.CreateUDiv(x, safe);
  llvm::Value* rest = b_.CreateSub(x, b_.CreateMul(quotient, safe));
  if (floors && is_signed) {
    llvm::Value* too_high =
        b_.CreateAnd(b_.CreateICmpNE(rest, zero), b_.CreateICmpSLT(b_.CreateXor(rest, safe), zero));
    quotient = b_.CreateSub(quotient, b_.CreateZExt(too_high, x->getType()));
    rest = b_.CreateAdd(rest, b_.CreateSelect(too_high, safe, zero));
  }
  return wants_rest
             ? rest
             : b_.CreateSelect(by_zero, zero, b_.CreateSelect(negates, b_.CreateNeg(x), quotient));
}

llvm::Value* ArithmeticEmitter::EmitIntrinsic(Intrinsic intrinsic, DataType type,
                                              std::vector<llvm::Value*> args) {
  if (!type.is_float()) return Bits(intrinsic, type.is_signed(), args.front(), args.back());
  for (llvm::Value*& arg : args) arg = Unpack16(arg, type);
  llvm::Value* result = Maths(intrinsic, args);
  return InfoOf(intrinsic).signature == Signature::kFloatTest ? result : Pack16(result, type);
}

llvm::Value* ArithmeticEmitter::Maths(Intrinsic intrinsic, const std::vector<llvm::Value*>& args) {
  llvm::Value* x = args.front();
  const auto unary = [&](llvm::Intrinsic::ID id) { return b_.CreateUnaryIntrinsic(id, x); };
  switch (intrinsic) {
    case Intrinsic::kAbs:
      return unary(llvm::Intrinsic::fabs);
    case Intrinsic::kSqrt:
      return unary(llvm::Intrinsic::sqrt);
    case Intrinsic::kFloor:
      return unary(llvm::Intrinsic::floor);
    case Intrinsic::kCeil:
      return unary(llvm::Intrinsic::ceil);
    case Intrinsic::kTrunc:
      return unary(llvm::Intrinsic::trunc);
    case Intrinsic::kRound:
      return unary(llvm::Intrinsic::nearbyint);
    case Intrinsic::kCopysign:
      return b_.CreateCopySign(x, args[1]);
    case Intrinsic::kFma:
      return Fma(x, args[1], args[2]);
    case Intrinsic::kMultiplyAdd:
      return instructions_.has_fma ? Fma(x, args[1], args[2])
                                   : b_.CreateFAdd(b_.CreateFMul(x, args[1]), args[2]);
    case Intrinsic::kRsqrt:
      return b_.CreateFDiv(FloatLike(x, 1), unary(llvm::Intrinsic::sqrt));
    case Intrinsic::kExp10:
      return CallLibm("pow", {FloatLike(x, 10), x});
    case Intrinsic::kSigmoid:
      return b_.CreateFDiv(FloatLike(x, 1),
                           b_.CreateFAdd(FloatLike(x, 1), CallLibm("exp", {b_.CreateFNeg(x)})));
    case Intrinsic::kIsNan:
      return b_.CreateFCmpUNO(x, x);
    case Intrinsic::kIsInf:
      return b_.CreateFCmpOEQ(unary(llvm::Intrinsic::fabs), FloatLike(x, INFINITY));
    case Intrinsic::kIsFinite:
      return b_.CreateFCmpOLT(unary(llvm::Intrinsic::fabs), FloatLike(x, INFINITY));
    default:
      return CallLibm(InfoOf(intrinsic).name, args);
  }
}

llvm::Value* ArithmeticEmitter::CallLibm(std::string_view name,
                                         const std::vector<llvm::Value*>& args) {
  llvm::Type* type = args.front()->getType();
  if (const auto* vector = llvm::dyn_cast<llvm::FixedVectorType>(type)) {
    llvm::Value* result = llvm::PoisonValue::get(type);
    for (unsigned lane = 0; lane < vector->getNumElements(); ++lane) {
      std::vector<llvm::Value*> scalars = args;
      for (llvm::Value*& scalar : scalars) scalar = b_.CreateExtractElement(scalar, lane);
      result = b_.CreateInsertElement(result, CallLibm(name, scalars), lane);
    }
    return result;
  }
  const llvm::FunctionCallee callee = b_.GetInsertBlock()->getModule()->getOrInsertFunction(
      absl::StrCat(name, type->isFloatTy() ? "f" : ""),
      llvm::FunctionType::get(type, std::vector(args.size(), type), false));
  llvm::CallInst* call = b_.CreateCall(callee, args);
  // Nothing reads errno. And LLVM is not to swap in a function that rounds differently.
  call->setDoesNotAccessMemory();
  for (const auto attribute :
       {llvm::Attribute::NoUnwind, llvm::Attribute::WillReturn, llvm::Attribute::NoBuiltin}) {
    call->addFnAttr(attribute);
  }
  return call;
}

llvm::Value* ArithmeticEmitter::Bits(Intrinsic intrinsic, bool is_signed, llvm::Value* x,
                                     llvm::Value* y) {
  switch (intrinsic) {
    case Intrinsic::kAbs:
      return is_signed ? b_.CreateBinaryIntrinsic(llvm::Intrinsic::abs, x, b_.getFalse()) : x;
    case Intrinsic::kBitwiseAnd:
      return b_.CreateAnd(x, y);
    case Intrinsic::kBitwiseOr:
      return b_.CreateOr(x, y);
    case Intrinsic::kBitwiseXor:
      return b_.CreateXor(x, y);
    case Intrinsic::kBitwiseNot:
      return b_.CreateNot(x);
    case Intrinsic::kPopcount:
      return b_.CreateUnaryIntrinsic(llvm::Intrinsic::ctpop, x);
    case Intrinsic::kClz:
      return b_.CreateBinaryIntrinsic(llvm::Intrinsic::ctlz, x, b_.getFalse());
    default:
      break;
  }
  llvm::Value* most = IntLike(x, x->getType()->getScalarSizeInBits() - 1);
  llvm::Value* in_range = b_.CreateICmpULE(y, most);
  if (intrinsic == Intrinsic::kShiftRight && is_signed)
    return b_.CreateAShr(x, b_.CreateSelect(in_range, y, most));
  return b_.CreateSelect(
      in_range, intrinsic == Intrinsic::kShiftLeft ? b_.CreateShl(x, y) : b_.CreateLShr(x, y),
      IntLike(x, 0));
}

}  // namespace tenon::llvm_backend
