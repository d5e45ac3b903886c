#ifndef TENON_IR_OPERATION_H_
#define TENON_IR_OPERATION_H_

#include <cstdint>
#include <optional>
#include <string_view>

#include "tenon/ir/scalar.h"

namespace tenon {

enum class BinaryOp : uint8_t {
  kAdd,
  kSub,
  kMul,
  kDiv,  // On integers, this and kMod round toward zero.
  kMod,
  kFloorDiv,
  kFloorMod,
  kMin,  // These two give NaN if either operand is, and the first operand of two that are equal.
  kMax,
  kEq,
  kNe,
  kLt,
  kLe,
  kGt,
  kGe,
  kAnd,  // These two evaluate their second operand only where it matters.
  kOr,
};

inline bool IsComparison(BinaryOp op) { return op >= BinaryOp::kEq && op <= BinaryOp::kGe; }
inline bool IsLogical(BinaryOp op) { return op == BinaryOp::kAnd || op == BinaryOp::kOr; }

// What a Call can call.
enum class Intrinsic : uint8_t {
  kExp,
  kExp2,
  kExp10,
  kLog,
  kLog2,
  kLog10,
  kLog1p,
  kSqrt,
  kRsqrt,
  kErf,
  kSigmoid,
  kSin,
  kCos,
  kTan,
  kAsin,
  kAcos,
  kAtan,
  kSinh,
  kCosh,
  kTanh,
  kAsinh,
  kAcosh,
  kAtanh,
  kFloor,
  kCeil,
  kTrunc,
  kRound,
  kPow,
  kAtan2,
  kHypot,
  kCopysign,
  kFma,          // a * b + c, rounded once.
  kMultiplyAdd,  // The same, but rounded twice on a machine where that is faster.
  kIsNan,
  kIsInf,
  kIsFinite,
  kAbs,
  kBitwiseAnd,
  kBitwiseOr,
  kBitwiseXor,
  kBitwiseNot,
  kShiftLeft,
  kShiftRight,
  kPopcount,
  kClz,
  kReinterpret,
  kIfThenElse,
  kLikely,
  kAssume,
  kTensorField,  // See entry_checks.h.
  kStorageSync,  // This and the atomics: see threads.h.
  kAtomicAdd,
  kAtomicMin,
  kAtomicMax,
  kPrefetch,  // Of a pointer and a byte offset. A hint, which may point anywhere.
  kDispatch,  // These three are what a host asks of a GPU: see device_program.h.
  kDownload,
  kFinish,
  kPointerAt,   // A pointer, moved on by some bytes.
  kCallExtern,  // Of a C function's name, and its arguments.
  kAddressOf,   // transforms/expand/ spells these out; see calls.h and exits.h.
  kWholeBuffer,
  kIsNull,
  kCallFunction,
  kReturn,
  kBreak,
  kContinue,
  kAllReduce,
  kShuffle,
  kShuffleUp,
  kShuffleDown,
  kShuffleXor,
  kStructGet,  // These two are read and printed, but never run.
  kOpaque,     // Of the call's name, and its arguments.
};

// Whether a call depends on its arguments' values alone, and changes nothing.
inline bool IsPure(Intrinsic intrinsic) { return intrinsic < Intrinsic::kTensorField; }
// Whether it may read and write behind any pointer that it is given.
inline bool IsExternal(Intrinsic intrinsic) { return intrinsic >= Intrinsic::kPointerAt; }
inline bool CanRun(Intrinsic intrinsic) { return intrinsic < Intrinsic::kAddressOf; }

// Whether it is a maths function that back ends compute to within a few last places, not exactly.
inline bool IsApproximated(Intrinsic intrinsic) {
  return intrinsic < Intrinsic::kFloor
             ? intrinsic != Intrinsic::kSqrt
             : intrinsic >= Intrinsic::kPow && intrinsic <= Intrinsic::kHypot;
}
inline bool IsMultiplyAdd(Intrinsic intrinsic) {
  return intrinsic == Intrinsic::kFma || intrinsic == Intrinsic::kMultiplyAdd;
}

// The operands that an intrinsic takes. All but kOther take operands of one
// type, and work lane by lane.
enum class Signature : uint8_t { kFloat, kFloatTest, kNumber, kBits, kInteger, kOther };

struct IntrinsicInfo {
  Intrinsic intrinsic;
  std::string_view name;  // In a script, and for most maths in the C library too.
  Signature signature;
  int arity;  // Or -1 for any.
};

const IntrinsicInfo& InfoOf(Intrinsic intrinsic);
std::optional<Intrinsic> FindIntrinsic(std::string_view name);

// What each operation means. The interpreter and constant folding both call these.
Scalar Compute(BinaryOp op, const Scalar& a, const Scalar& b);
// Requires: a signature other than kOther, and at most two operands. A unary intrinsic ignores `b`.
Scalar Compute(Intrinsic intrinsic, const Scalar& a, const Scalar& b);
// Like the maths functions, this computes on a 16-bit float as a float32.
Scalar ComputeFma(const Scalar& a, const Scalar& b, const Scalar& c);

}  // namespace tenon

#endif  // TENON_IR_OPERATION_H_
