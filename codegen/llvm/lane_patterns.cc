#include "tenon/codegen/llvm/lane_patterns.h"

#include "llvm/ADT/DenseSet.h"
#include "tenon/ir/build.h"
#include "tenon/ir/data_type.h"
#include "tenon/ir/operation.h"

namespace tenon::llvm_backend {
namespace {

// Adds to `lanes` those of one vector which `opcode` combines, once each, into the given lane of
// `value`.
bool FindLanes(llvm::Value* value, int lane, unsigned opcode, llvm::Value*& source,
               llvm::SmallDenseSet<int>& lanes) {
  const auto follow = [&](llvm::Value* operand, int its_lane) {
    return FindLanes(operand, its_lane, opcode, source, lanes);
  };
  if (auto* pick = llvm::dyn_cast<llvm::ExtractElementInst>(value)) {
    const auto* position = llvm::dyn_cast<llvm::ConstantInt>(pick->getIndexOperand());
    return position != nullptr && follow(pick->getVectorOperand(), position->getSExtValue());
  }
  auto* step = llvm::dyn_cast<llvm::BinaryOperator>(value);
  if (step != nullptr && step->getOpcode() == opcode &&
      llvm::all_of(step->operands(),
                   llvm::IsaPred<llvm::ShuffleVectorInst, llvm::ExtractElementInst>))
    return follow(step->getOperand(0), lane) && follow(step->getOperand(1), lane);
  if (auto* shuffle = llvm::dyn_cast<llvm::ShuffleVectorInst>(value);
      shuffle != nullptr && llvm::isa<llvm::PoisonValue>(shuffle->getOperand(1)))
    return follow(shuffle->getOperand(0), shuffle->getMaskValue(lane));
  return lanes.insert(lane).second && value->getType()->isVectorTy() &&
         (source == nullptr ? source = value : source) == value;
}

}  // namespace

Expr LaneOf(const Expr& index, int lane) {
  if (const auto* ramp = index.As<Ramp>())
    return CastTo(kInt64, ramp->base) + CastTo(kInt64, ramp->stride) * lane;
  if (const auto* cast = index.As<Cast>(); cast != nullptr && cast->value.type().is_integer() &&
                                           cast->value.type().bits < cast->type.bits) {
    const Expr value =
        cast->value.As<Ramp>() || cast->value.As<Binary>() ? Expr() : LaneOf(cast->value, lane);
    return value ? CastTo(cast->type.element(), value) : value;
  }
  if (const auto* load = index.As<BufferLoad>(); load != nullptr && !load->mask &&
                                                 load->indices[0].As<Ramp>() &&
                                                 !load->buffer->dtype.is_vector())
    return LoadFrom(load->buffer, {LaneOf(load->indices[0], lane)});
  if (const auto* shuffle = index.As<Shuffle>()) {
    int source = shuffle->lanes[lane];
    for (const Expr& vector : shuffle->vectors) {
      if (source < vector.type().lanes)
        return vector.As<BufferLoad>() ? LaneOf(vector, source) : Expr();
      source -= vector.type().lanes;
    }
  }
  const Binary* sum = AsBinary(index, BinaryOp::kAdd);
  const auto* same = sum == nullptr           ? nullptr
                     : sum->a.As<Broadcast>() ? sum->a.As<Broadcast>()
                                              : sum->b.As<Broadcast>();
  const Expr own =
      same != nullptr ? LaneOf(sum->a.As<Broadcast>() ? sum->b : sum->a, lane) : Expr();
  return own && own.type() == same->value.type() ? own + same->value : Expr();
}

std::pair<Expr, Expr> SplitOffLanes(const Expr& index) {
  // A narrower sum might wrap.
  if (const Binary* sum = index.type().bits == 64 ? AsBinary(index, BinaryOp::kAdd) : nullptr) {
    if (const auto* same = sum->a.As<Broadcast>()) return {same->value, sum->b};
    if (const auto* same = sum->b.As<Broadcast>()) return {same->value, sum->a};
  }
  return {IntConstant(index.type().element(), 0), index};
}

llvm::Value* AsReduction(llvm::IRBuilder<>& b, llvm::Value* result) {
  const auto* last = llvm::dyn_cast<llvm::BinaryOperator>(result);
  const unsigned opcode =
      last != nullptr && result->getType()->isIntegerTy() ? last->getOpcode() : 0;
  llvm::Value* source = nullptr;
  llvm::SmallDenseSet<int> lanes;
  if ((opcode != llvm::Instruction::Or && opcode != llvm::Instruction::Add) ||
      !FindLanes(result, 0, opcode, source, lanes) ||
      lanes.size() != llvm::cast<llvm::FixedVectorType>(source->getType())->getNumElements())
    return result;
  return opcode == llvm::Instruction::Or ? b.CreateOrReduce(source) : b.CreateAddReduce(source);
}

}  // namespace tenon::llvm_backend
