#include "tenon/ir/operation.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include "tenon/ir/data_type.h"
#include "tenon/support/check.h"

namespace tenon {
namespace {

using enum Intrinsic;

constexpr IntrinsicInfo kIntrinsics[] = {
    {kExp, "exp", Signature::kFloat, 1},
    {kExp2, "exp2", Signature::kFloat, 1},
    {kExp10, "exp10", Signature::kFloat, 1},
    {kLog, "log", Signature::kFloat, 1},
    {kLog2, "log2", Signature::kFloat, 1},
    {kLog10, "log10", Signature::kFloat, 1},
    {kLog1p, "log1p", Signature::kFloat, 1},
    {kSqrt, "sqrt", Signature::kFloat, 1},
    {kRsqrt, "rsqrt", Signature::kFloat, 1},
    {kErf, "erf", Signature::kFloat, 1},
    {kSigmoid, "sigmoid", Signature::kFloat, 1},
    {kSin, "sin", Signature::kFloat, 1},
    {kCos, "cos", Signature::kFloat, 1},
    {kTan, "tan", Signature::kFloat, 1},
    {kAsin, "asin", Signature::kFloat, 1},
    {kAcos, "acos", Signature::kFloat, 1},
    {kAtan, "atan", Signature::kFloat, 1},
    {kSinh, "sinh", Signature::kFloat, 1},
    {kCosh, "cosh", Signature::kFloat, 1},
    {kTanh, "tanh", Signature::kFloat, 1},
    {kAsinh, "asinh", Signature::kFloat, 1},
    {kAcosh, "acosh", Signature::kFloat, 1},
    {kAtanh, "atanh", Signature::kFloat, 1},
    {kFloor, "floor", Signature::kFloat, 1},
    {kCeil, "ceil", Signature::kFloat, 1},
    {kTrunc, "trunc", Signature::kFloat, 1},
    {kRound, "round", Signature::kFloat, 1},
    {kPow, "pow", Signature::kFloat, 2},
    {kAtan2, "atan2", Signature::kFloat, 2},
    {kHypot, "hypot", Signature::kFloat, 2},
    {kCopysign, "copysign", Signature::kFloat, 2},
    {kFma, "fma", Signature::kFloat, 3},
    {kMultiplyAdd, "fmuladd", Signature::kFloat, 3},
    {kIsNan, "isnan", Signature::kFloatTest, 1},
    {kIsInf, "isinf", Signature::kFloatTest, 1},
    {kIsFinite, "isfinite", Signature::kFloatTest, 1},
    {kAbs, "abs", Signature::kNumber, 1},
    {kBitwiseAnd, "bitwise_and", Signature::kBits, 2},
    {kBitwiseOr, "bitwise_or", Signature::kBits, 2},
    {kBitwiseXor, "bitwise_xor", Signature::kBits, 2},
    {kBitwiseNot, "bitwise_not", Signature::kBits, 1},
    {kShiftLeft, "shift_left", Signature::kInteger, 2},
    {kShiftRight, "shift_right", Signature::kInteger, 2},
    {kPopcount, "popcount", Signature::kInteger, 1},
    {kClz, "clz", Signature::kInteger, 1},
    {kReinterpret, "reinterpret", Signature::kOther, 1},
    {kIfThenElse, "if_then_else", Signature::kOther, 3},
    {kLikely, "likely", Signature::kOther, 1},
    {kAssume, "assume", Signature::kOther, 1},
    {kTensorField, "tensor_field", Signature::kOther, 3},
    {kStorageSync, "tvm_storage_sync", Signature::kOther, 1},
    {kAtomicAdd, "atomic_add", Signature::kOther, 2},
    {kAtomicMin, "atomic_min", Signature::kOther, 2},
    {kAtomicMax, "atomic_max", Signature::kOther, 2},
    {kPrefetch, "prefetch", Signature::kOther, 2},
    {kDispatch, "dispatch", Signature::kOther, -1},
    {kDownload, "download", Signature::kOther, 2},
    {kFinish, "finish", Signature::kOther, 0},
    {kPointerAt, "handle_add_byte_offset", Signature::kOther, 2},
    {kCallExtern, "call_extern", Signature::kOther, -1},
    {kAddressOf, "address_of", Signature::kOther, 1},
    {kWholeBuffer, "whole_buffer", Signature::kOther, 1},
    {kIsNull, "isnullptr", Signature::kOther, 1},
    {kCallFunction, "call", Signature::kOther, -1},
    {kReturn, "ret", Signature::kOther, -1},
    {kBreak, "break_loop", Signature::kOther, 0},
    {kContinue, "continue_loop", Signature::kOther, 0},
    {kAllReduce, "tvm_thread_allreduce", Signature::kOther, -1},
    {kShuffle, "tvm_warp_shuffle", Signature::kOther, 5},
    {kShuffleUp, "tvm_warp_shuffle_up", Signature::kOther, 5},
    {kShuffleDown, "tvm_warp_shuffle_down", Signature::kOther, 5},
    {kShuffleXor, "tvm_warp_shuffle_xor", Signature::kOther, 5},
    {kStructGet, "tvm_struct_get", Signature::kOther, 3},
    {kOpaque, "opaque", Signature::kOther, -1},
};

static_assert(
    [] {
      int index = 0;
      for (const IntrinsicInfo& info : kIntrinsics) {
        if (static_cast<int>(info.intrinsic) != index++) return false;
      }
      return true;
    }(),
    "the table is in the order of the enum");

// Comparisons, min and max.
template <class T>
Scalar Order(BinaryOp op, T x, T y, const Scalar& a, const Scalar& b) {
  switch (op) {
    case BinaryOp::kMin:
      return y < x || std::isnan(y) ? b : a;
    case BinaryOp::kMax:
      return y > x || std::isnan(y) ? b : a;
    case BinaryOp::kEq:
      return Scalar::FromBool(x == y);
    case BinaryOp::kNe:
      return Scalar::FromBool(x != y);
    case BinaryOp::kLt:
      return Scalar::FromBool(x < y);
    case BinaryOp::kLe:
      return Scalar::FromBool(x <= y);
    case BinaryOp::kGt:
      return Scalar::FromBool(x > y);
    case BinaryOp::kGe:
      return Scalar::FromBool(x >= y);
    default:
      FailInvariant("not an ordering");
  }
}

// A double has over twice the precision of any narrower float, so rounding to
// it first never changes the result of one of these operations.
Scalar ComputeFloat(BinaryOp op, const Scalar& a, const Scalar& b) {
  const double x = a.ToDouble();
  const double y = b.ToDouble();
  const auto round = [&](double value) { return Scalar::FromDouble(a.type(), value); };
  switch (op) {
    case BinaryOp::kAdd:
      return round(x + y);
    case BinaryOp::kSub:
      return round(x - y);
    case BinaryOp::kMul:
      return round(x * y);
    case BinaryOp::kDiv:
      return round(x / y);
    case BinaryOp::kMod:
      return round(std::fmod(x, y));
    case BinaryOp::kFloorDiv:
      return round(std::floor(round(x / y).ToDouble()));
    case BinaryOp::kFloorMod: {
      const double rest = std::fmod(x, y);
      return round(rest != 0 && (rest < 0) != (y < 0) ? rest + y : rest);
    }
    default:
      return Order(op, x, y, a, b);
  }
}

Scalar Divide(BinaryOp op, const Scalar& a, const Scalar& b) {
  const bool remainder = op == BinaryOp::kMod || op == BinaryOp::kFloorMod;
  const auto wrap = [&](uint64_t bits) { return Scalar::FromBits(a.type(), bits); };
  if (b.bits() == 0) return wrap(0);
  if (!a.type().is_signed()) return wrap(remainder ? a.bits() % b.bits() : a.bits() / b.bits());
  if (b.ToInt() == -1) return wrap(remainder ? 0 : -a.bits());
  int64_t quotient = a.ToInt() / b.ToInt();
  int64_t rest = a.ToInt() % b.ToInt();
  const bool floor = op == BinaryOp::kFloorDiv || op == BinaryOp::kFloorMod;
  if (floor && rest != 0 && (rest < 0) != (b.ToInt() < 0)) {
    --quotient;
    rest += b.ToInt();
  }
  return wrap(remainder ? rest : quotient);
}

template <class T>
T Maths(Intrinsic intrinsic, T x, T y) {
  switch (intrinsic) {
    case kExp:
      return std::exp(x);
    case kExp2:
      return std::exp2(x);
    case kExp10:
      return std::pow(T{10}, x);
    case kLog:
      return std::log(x);
    case kLog2:
      return std::log2(x);
    case kLog10:
      return std::log10(x);
    case kLog1p:
      return std::log1p(x);
    case kSqrt:
      return std::sqrt(x);
    case kRsqrt:
      return 1 / std::sqrt(x);
    case kErf:
      return std::erf(x);
    case kSigmoid:
      return 1 / (1 + std::exp(-x));
    case kSin:
      return std::sin(x);
    case kCos:
      return std::cos(x);
    case kTan:
      return std::tan(x);
    case kAsin:
      return std::asin(x);
    case kAcos:
      return std::acos(x);
    case kAtan:
      return std::atan(x);
    case kSinh:
      return std::sinh(x);
    case kCosh:
      return std::cosh(x);
    case kTanh:
      return std::tanh(x);
    case kAsinh:
      return std::asinh(x);
    case kAcosh:
      return std::acosh(x);
    case kAtanh:
      return std::atanh(x);
    case kFloor:
      return std::floor(x);
    case kCeil:
      return std::ceil(x);
    case kTrunc:
      return std::trunc(x);
    case kRound:
      return std::nearbyint(x);
    case kPow:
      return std::pow(x, y);
    case kAtan2:
      return std::atan2(x, y);
    case kHypot:
      return std::hypot(x, y);
    case kCopysign:
      return std::copysign(x, y);
    case kAbs:
      return std::fabs(x);
    default:
      FailInvariant(std::string(InfoOf(intrinsic).name) + " takes no floats");
  }
}

uint64_t Bits(Intrinsic intrinsic, const Scalar& a, const Scalar& b) {
  const int width = a.type().bits;
  const uint64_t stored = a.bits() & (~uint64_t{0} >> (64 - width));
  const bool negative = a.type().is_signed() && a.ToInt() < 0;
  switch (intrinsic) {
    case kAbs:
      return negative ? -a.bits() : a.bits();
    case kBitwiseAnd:
      return a.bits() & b.bits();
    case kBitwiseOr:
      return a.bits() | b.bits();
    case kBitwiseXor:
      return a.bits() ^ b.bits();
    case kBitwiseNot:
      return a.type().is_bool() ? a.bits() ^ 1 : ~a.bits();
    case kShiftLeft:
      return b.bits() < width ? a.bits() << b.bits() : 0;
    case kShiftRight:
      if (negative) return a.ToInt() >> std::min<uint64_t>(b.bits(), 63);
      return b.bits() < width ? a.bits() >> b.bits() : 0;
    case kPopcount:
      return std::popcount(stored);
    case kClz:
      return std::countl_zero(stored) - (64 - width);
    default:
      FailInvariant(std::string(InfoOf(intrinsic).name) + " takes no integers");
  }
}

}  // namespace

const IntrinsicInfo& InfoOf(Intrinsic intrinsic) {
  return kIntrinsics[static_cast<int>(intrinsic)];
}

std::optional<Intrinsic> FindIntrinsic(std::string_view name) {
  for (const IntrinsicInfo& info : kIntrinsics) {
    if (info.name == name) return info.intrinsic;
  }
  return std::nullopt;
}

Scalar Compute(BinaryOp op, const Scalar& a, const Scalar& b) {
  const DataType type = a.type();
  if (type.is_float()) return ComputeFloat(op, a, b);
  switch (op) {
    case BinaryOp::kAdd:
      return Scalar::FromBits(type, a.bits() + b.bits());
    case BinaryOp::kSub:
      return Scalar::FromBits(type, a.bits() - b.bits());
    case BinaryOp::kMul:
      return Scalar::FromBits(type, a.bits() * b.bits());
    case BinaryOp::kAnd:
      return Scalar::FromBits(type, a.bits() & b.bits());
    case BinaryOp::kOr:
      return Scalar::FromBits(type, a.bits() | b.bits());
    case BinaryOp::kDiv:
    case BinaryOp::kMod:
    case BinaryOp::kFloorDiv:
    case BinaryOp::kFloorMod:
      return Divide(op, a, b);
    default:
      return type.is_signed() ? Order(op, a.ToInt(), b.ToInt(), a, b)
                              : Order(op, a.bits(), b.bits(), a, b);
  }
}

Scalar Compute(Intrinsic intrinsic, const Scalar& a, const Scalar& b) {
  const DataType type = a.type();
  if (!type.is_float()) return Scalar::FromBits(type, Bits(intrinsic, a, b));
  const double x = a.ToDouble();
  if (intrinsic == kIsNan) return Scalar::FromBool(std::isnan(x));
  if (intrinsic == kIsInf) return Scalar::FromBool(std::isinf(x));
  if (intrinsic == kIsFinite) return Scalar::FromBool(std::isfinite(x));
  const double y = b.ToDouble();
  return Scalar::FromDouble(
      type, type == kFloat64 ? Maths<double>(intrinsic, x, y) : Maths<float>(intrinsic, x, y));
}

Scalar ComputeFma(const Scalar& a, const Scalar& b, const Scalar& c) {
  const auto fused = [&]<class T>(T /*precision*/) -> double {
    return std::fma(static_cast<T>(a.ToDouble()), static_cast<T>(b.ToDouble()),
                    static_cast<T>(c.ToDouble()));
  };
  return Scalar::FromDouble(a.type(), a.type() == kFloat64 ? fused(0.0) : fused(0.0F));
}

}  // namespace tenon
