#include "tenon/codegen/llvm/emit_expr.h"

#include <cstddef>
#include <optional>
#include <span>
#include <utility>

#include "absl/functional/overload.h"
#include "dlpack/dlpack.h"
#include "llvm/Analysis/VectorUtils.h"
#include "llvm/IR/MDBuilder.h"
#include "llvm/IR/Module.h"
#include "tenon/codegen/llvm/avx512.h"
#include "tenon/codegen/llvm/emit_context.h"
#include "tenon/codegen/llvm/emit_control.h"
#include "tenon/codegen/llvm/emit_dot_product.h"
#include "tenon/codegen/llvm/lane_patterns.h"
#include "tenon/ir/build.h"
#include "tenon/ir/calls.h"
#include "tenon/ir/maths/exponential.h"
#include "tenon/ir/maths/maths.h"
#include "tenon/ir/scalar.h"
#include "tenon/ir/semantics/entry_checks.h"
#include "tenon/ir/visit.h"
#include "tenon/support/check.h"
#include "tenon/support/lists.h"

namespace tenon::llvm_backend {

llvm::Value* ExprEmitter::ValueOf(const Var& var) const {
  const auto found = values_.find(var);
  return found == values_.end() ? nullptr : found->second;
}

llvm::AllocaInst* ExprEmitter::Reserve(llvm::Type* type) {
  llvm::BasicBlock& entry = b_.GetInsertBlock()->getParent()->getEntryBlock();
  return llvm::IRBuilder<>(&entry, entry.begin()).CreateAlloca(type);
}

llvm::Value* ExprEmitter::Emit(const Expr& expr) {
  using Value = llvm::Value*;
  return expr.Match(absl::Overload{
      [&](const Variable&) -> Value { return values_.at(Var::From(expr)); },
      [&](const Constant& e) -> Value { return arithmetic_.EmitConstant(e.value); },
      [&](const StringConstant& e) -> Value { return b_.CreateGlobalString(e.text); },
      [&](const Cast& e) -> Value {
        return arithmetic_.EmitCast(Emit(e.value), e.value.type(), e.type);
      },
      [&](const Not& e) -> Value { return b_.CreateNot(Emit(e.value)); },
      [&](const Binary& e) -> Value {
        if (IsLogical(e.op) && expr.type() == kBool && !IsPure(e.b)) {
          return e.op == BinaryOp::kAnd ? EmitChoice(e.a, e.b, BoolConstant(false))
                                        : EmitChoice(e.a, BoolConstant(true), e.b);
        }
        if (const std::optional<DotProduct> dot = DotProduct::Match(expr)) {
          const auto emit = [&](const Expr& operand) { return Emit(operand); };
          if (Value sum = EmitDotProduct(*dot, kernel_.byte_products, emit, b_)) return sum;
        }
        Value a = Emit(e.a);
        Value result = arithmetic_.EmitBinary(e.op, e.a.type(), a, Emit(e.b));
        return expr.type() == kBool ? AsReduction(b_, result) : result;
      },
      [&](const Select& e) -> Value {
        Value condition = Emit(e.condition);
        Value if_true = Emit(e.if_true);
        return b_.CreateSelect(condition, if_true, Emit(e.if_false));
      },
      [&](const Let& e) -> Value {
        Value outer = ValueOf(e.var);
        Bind(e.var, Emit(e.value));
        Value body = Emit(e.body);
        Bind(e.var, outer);
        return body;
      },
      [&](const Call& e) -> Value {
        const std::optional<Atomic> atomic = MatchAtomic(expr);
        return atomic ? EmitAtomic(*atomic) : EmitCall(e);
      },
      [&](const Ramp& e) -> Value {
        Value base = b_.CreateVectorSplat(e.lanes, Emit(e.base));
        Value stride = b_.CreateVectorSplat(e.lanes, Emit(e.stride));
        std::vector<llvm::Constant*> steps(e.lanes);
        for (int i = 0; i < e.lanes; ++i) {
          steps[i] = llvm::cast<llvm::Constant>(
              arithmetic_.EmitConstant(Scalar::FromInt(e.base.type(), i)));
        }
        return b_.CreateAdd(base, b_.CreateMul(stride, llvm::ConstantVector::get(steps)));
      },
      [&](const Broadcast& e) -> Value { return b_.CreateVectorSplat(e.lanes, Emit(e.value)); },
      [&](const Shuffle& e) -> Value { return EmitShuffle(e); },
      [&](const BufferLoad& e) -> Value { return EmitBufferLoad(e); },
      [&](const FlatLoad& e) -> Value { return EmitLoad(e.data, e.element, e.index, Expr()); },
      [&](const ProducerLoad&) -> Value { FailInvariant("a producer survived lowering"); },
  });
}

llvm::Value* ExprEmitter::EmitCall(const Call& call) {
  switch (call.callee) {
    case Intrinsic::kIfThenElse:
      return EmitChoice(call.args[0], call.args[1], call.args[2]);
    case Intrinsic::kLikely:
    case Intrinsic::kAssume:
      return Emit(call.args[0]);
    case Intrinsic::kReinterpret:
      return b_.CreateBitOrPointerCast(Emit(call.args[0]), TypeOf(call.type));
    case Intrinsic::kPointerAt: {
      llvm::Value* start = Emit(call.args[0]);
      return b_.CreatePtrAdd(start, Emit(call.args[1]));
    }
    case Intrinsic::kCallExtern:
      return EmitCCall(call);
    case Intrinsic::kTensorField:
      return EmitTensorField(call);
    case Intrinsic::kPrefetch: {
      llvm::Value* address = b_.CreatePtrAdd(Emit(call.args[0]), Emit(call.args[1]));
      // A read, kept in every cache, of data.
      b_.CreateIntrinsic(llvm::Intrinsic::prefetch, {address->getType()},
                         {address, b_.getInt32(0), b_.getInt32(3), b_.getInt32(1)});
      return b_.getInt32(0);
    }
    case Intrinsic::kStorageSync:
      return b_.getInt32(0);
    case Intrinsic::kDispatch:
    case Intrinsic::kDownload:
    case Intrinsic::kFinish:
      return emit_stream_call(call);
    default:
      break;
  }
  if (InfoOf(call.callee).signature == Signature::kOther)
    FailInvariant("an external call survived lowering");
  const std::vector<llvm::Value*> args = Map(call.args, [&](const Expr& arg) { return Emit(arg); });
  const DataType type = call.args[0].type();
  return IsApproximated(call.callee) && !kernel_.strict_fp
             ? EmitFormula(call.callee, type, args)
             : arithmetic_.EmitIntrinsic(call.callee, type, args);
}

llvm::Value* ExprEmitter::EmitFormula(Intrinsic intrinsic, DataType type,
                                      const std::vector<llvm::Value*>& args) {
  const DataType wide = type.bits == 16 ? kFloat32.with_lanes(type.lanes) : type;
  std::vector<Expr> vars(args.size());
  for (Expr& var : vars) var = Var("x", wide);
  const Shortcut shortcut = ShortcutFor(intrinsic, vars[0]);
  const Expr formula = WithFusedProducts(
      shortcut.formula ? shortcut.formula
                       : ExpandMaths(intrinsic, vars, kernel_.instructions.has_fma));
  for (size_t i = 0; i < args.size(); ++i)
    Bind(Var::From(vars[i]), arithmetic_.EmitCast(args[i], type, wide));

  const bool scales = kernel_.instructions.has_avx512 && intrinsic == Intrinsic::kExp &&
                      wide.bits == 32 && wide.lanes % 16 == 0;
  llvm::Value* result =
      arithmetic_.EmitCast(scales ? EmitScaledExp(vars[0]) : Emit(formula), wide, type);
  if (!shortcut.applies) return result;
  // The C library takes the rare lane that the shortcut does not cover.
  llvm::Value* covered = Emit(shortcut.applies);
  llvm::Value* applies = type.is_vector() ? b_.CreateAndReduce(covered) : covered;
  llvm::BasicBlock* rare = NewBlock(b_, "rare");
  llvm::BasicBlock* join = NewBlock(b_, "chosen");
  llvm::PHINode* chosen = llvm::PHINode::Create(result->getType(), 2, "", join);
  chosen->addIncoming(result, b_.GetInsertBlock());
  b_.CreateCondBr(applies, join, rare,
                  llvm::MDBuilder(b_.getContext()).createLikelyBranchWeights());
  b_.SetInsertPoint(rare);
  // A loop through memory has just one call, round which the vectors in registers must be saved.
  llvm::Value* lanes = Reserve(args[0]->getType());
  b_.CreateStore(args[0], lanes);
  EmitLoop(b_, b_.getInt64(0), b_.getInt64(type.lanes), "lane", [&](llvm::Value* lane) {
    llvm::Type* element = args[0]->getType()->getScalarType();
    llvm::Value* place = b_.CreateGEP(element, lanes, lane);
    b_.CreateStore(
        arithmetic_.EmitIntrinsic(intrinsic, type.element(), {b_.CreateLoad(element, place)}),
        place);
  });
  chosen->addIncoming(b_.CreateSelect(covered, result, b_.CreateLoad(result->getType(), lanes)),
                      b_.GetInsertBlock());
  b_.CreateBr(join);
  b_.SetInsertPoint(join);
  return chosen;
}

llvm::Value* ExprEmitter::EmitScaledExp(const Expr& x) {
  const maths::Scaled exp = maths::UnscaledExp(maths::Real(x));
  llvm::Value* significand = Emit(WithFusedProducts(exp.significand));
  llvm::Value* exponent = Emit(WithFusedProducts(exp.exponent));
  return ScaleOrZero(b_, significand, exponent, Emit(exp.vanishes));
}

// The function is called as a variadic one. On the supported ABIs that works for any C function.
llvm::Value* ExprEmitter::EmitCCall(const Call& call) {
  std::vector<llvm::Value*> args;
  for (const Expr& arg : std::span(call.args).subspan(1)) args.push_back(Emit(arg));
  llvm::FunctionType* type =
      TypeTaking(call.type == kVoid ? b_.getVoidTy() : TypeOf(call.type), args, true);
  llvm::CallInst* result = b_.CreateCall(
      b_.GetInsertBlock()->getModule()->getOrInsertFunction(NameOf(call), type), args);
  result->addFnAttr(llvm::Attribute::NoBuiltin);
  return result;
}

// On a CPU, a loop whose iterations update one element is never parallel, so no atomic is needed.
llvm::Value* ExprEmitter::EmitAtomic(const Atomic& atomic) {
  llvm::Value* operand = Emit(atomic.operand);
  const Buffer& buffer = atomic.place->buffer;
  const Place place = Locate(buffer->data, buffer->dtype, atomic.place->indices[0], Expr());
  llvm::Value* old = Read(place);
  Write(place, arithmetic_.EmitBinary(atomic.op, buffer->dtype, old, operand));
  return old;
}

llvm::Value* ExprEmitter::EmitTensorField(const Call& call) {
  llvm::Value* tensor = Emit(call.args[0]);
  llvm::Value* argument = Emit(call.args[2]);
  llvm::Type* int64 = b_.getInt64Ty();
  const auto load = [&](llvm::Type* type, size_t offset) {
    return LoadField(b_, type, tensor, offset);
  };
  const auto number = [&](int bits, size_t offset) {
    return b_.CreateIntCast(load(b_.getIntNTy(bits), offset), int64, bits == 32);
  };
  const auto item = [&](size_t offset) {
    return b_.CreateLoad(int64, b_.CreateGEP(int64, load(b_.getPtrTy(), offset), argument));
  };
  const auto is_set = [&](size_t offset) {
    return b_.CreateZExt(b_.CreateIsNotNull(load(b_.getPtrTy(), offset)), int64);
  };
  const auto start = [&] {
    llvm::Value* data = load(b_.getPtrTy(), offsetof(DLTensor, data));
    return b_.CreatePtrAdd(data, load(int64, offsetof(DLTensor, byte_offset)));
  };
  switch (static_cast<TensorField>(*AsInt(call.args[1]))) {
    case TensorField::kIsNull:
      return b_.CreateZExt(b_.CreateIsNull(tensor), int64);
    case TensorField::kDeviceType:
      return number(32, offsetof(DLTensor, device.device_type));
    case TensorField::kRank:
      return number(32, offsetof(DLTensor, ndim));
    case TensorField::kTypeCode:
      return number(8, offsetof(DLTensor, dtype.code));
    case TensorField::kTypeBits:
      return number(8, offsetof(DLTensor, dtype.bits));
    case TensorField::kTypeLanes:
      return number(16, offsetof(DLTensor, dtype.lanes));
    case TensorField::kTypeName:
      return EmitTypeName(tensor);
    case TensorField::kHasShape:
      return is_set(offsetof(DLTensor, shape));
    case TensorField::kExtent:
      return item(offsetof(DLTensor, shape));
    case TensorField::kHasStrides:
      return is_set(offsetof(DLTensor, strides));
    case TensorField::kHasData:
      return is_set(offsetof(DLTensor, data));
    case TensorField::kStride:
      return item(offsetof(DLTensor, strides));
    case TensorField::kAddress:
      return b_.CreatePtrToInt(start(), int64);
    case TensorField::kBuffer:
      return load(b_.getPtrTy(), offsetof(DLTensor, data));
    case TensorField::kByteOffset:
      return load(int64, offsetof(DLTensor, byte_offset));
    case TensorField::kData: {
      llvm::Value* first = start();
      return b_.CreatePtrAdd(first, b_.CreateNeg(argument));
    }
  }
  FailInvariant("unknown tensor field");
}

llvm::Value* ExprEmitter::EmitTypeName(llvm::Value* tensor) {
  if (type_name_ == nullptr)
    type_name_ = Reserve(llvm::ArrayType::get(b_.getInt8Ty(), kTypeNameBytes));
  WriteTypeName(b_, tensor, type_name_);
  return type_name_;
}

llvm::Value* ExprEmitter::AsVector(llvm::Value* value) {
  return value->getType()->isVectorTy() ? value : b_.CreateVectorSplat(1, value);
}

llvm::Value* ExprEmitter::EmitShuffle(const Shuffle& shuffle) {
  std::vector<llvm::Value*> values;
  std::vector<std::pair<llvm::Value*, int>> sources;
  for (const Expr& vector : shuffle.vectors) {
    values.push_back(AsVector(Emit(vector)));
    for (int lane = 0; lane < vector.type().lanes; ++lane)
      sources.emplace_back(values.back(), lane);
  }
  const auto pick = [&](int lane) {
    return b_.CreateExtractElement(sources[lane].first, sources[lane].second);
  };
  if (shuffle.lanes.size() == 1) return pick(shuffle.lanes[0]);
  if (values.size() == 1) return b_.CreateShuffleVector(values[0], shuffle.lanes);
  if (llvm::all_of(values, [&](const llvm::Value* value) {
        return value->getType() == values[0]->getType();
      })) {
    return values.size() == 2
               ? b_.CreateShuffleVector(values[0], values[1], shuffle.lanes)
               : b_.CreateShuffleVector(llvm::concatenateVectors(b_, values), shuffle.lanes);
  }
  llvm::Value* result =
      llvm::PoisonValue::get(TypeOf(shuffle.vectors[0].type().with_lanes(shuffle.lanes.size())));
  for (size_t i = 0; i < shuffle.lanes.size(); ++i)
    result = b_.CreateInsertElement(result, pick(shuffle.lanes[i]), i);
  return result;
}

llvm::Value* ExprEmitter::EmitChoice(const Expr& condition, const Expr& if_true,
                                     const Expr& if_false) {
  if (IsPure(if_true) && IsPure(if_false)) return Emit(Expr(Select{condition, if_true, if_false}));
  llvm::Value* test = Emit(condition);
  llvm::BasicBlock* arms[] = {NewBlock(b_, "then"), NewBlock(b_, "else")};
  llvm::BasicBlock* join = NewBlock(b_, "chosen");
  b_.CreateCondBr(test, arms[0], arms[1]);
  llvm::PHINode* chosen = llvm::PHINode::Create(TypeOf(if_true.type()), 2, "", join);
  for (int i = 0; i < 2; ++i) {
    b_.SetInsertPoint(arms[i]);
    llvm::Value* value = Emit(i == 0 ? if_true : if_false);
    chosen->addIncoming(value, b_.GetInsertBlock());
    b_.CreateBr(join);
  }
  b_.SetInsertPoint(join);
  return chosen;
}

}  // namespace tenon::llvm_backend
