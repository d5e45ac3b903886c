// The loads and stores of ExprEmitter.

#include <cstddef>
#include <optional>
#include <utility>

#include "absl/algorithm/container.h"
#include "llvm/Analysis/Loads.h"
#include "llvm/IR/Module.h"
#include "tenon/codegen/llvm/emit_context.h"
#include "tenon/codegen/llvm/emit_control.h"
#include "tenon/codegen/llvm/emit_expr.h"
#include "tenon/codegen/llvm/lane_patterns.h"
#include "tenon/codegen/llvm/small_tables.h"
#include "tenon/ir/build.h"
#include "tenon/support/lists.h"

namespace tenon::llvm_backend {
namespace {

template <class Instruction>
Instruction* Tagged(Instruction* access, llvm::MDNode* tag) {
  access->setMetadata(llvm::LLVMContext::MD_tbaa, tag);
  return access;
}

bool IsScattered(const Expr& index) {
  return index.type().is_vector() && !(index.As<Ramp>() && IsInt(index.As<Ramp>()->stride, 1));
}

}  // namespace

ExprEmitter::Place ExprEmitter::Locate(const Var& data, DataType element, const Expr& index,
                                       const Expr& mask) {
  const DataType type = AccessType(element, {index});
  const auto tag = kernel_.alias_tags.find(data);
  Place place{TypeOf(type.is_bool() ? kUInt8.with_lanes(type.lanes) : type),
              nullptr,
              nullptr,
              mask ? Emit(mask) : nullptr,
              llvm::Align(element.bits / 8),
              tag == kernel_.alias_tags.end() ? nullptr : tag->second};
  const auto* ramp = index.As<Ramp>();
  const bool adjacent = !index.type().is_vector() || (ramp != nullptr && IsInt(ramp->stride, 1));
  const Expr& offset = adjacent && ramp != nullptr ? ramp->base : index;
  llvm::Type* unit = llvm::ArrayType::get(b_.getInt8Ty(), element.bytes());
  (adjacent ? place.start : place.lanes) = b_.CreateGEP(unit, values_.at(data), Emit(offset));
  return place;
}

llvm::Value* ExprEmitter::Read(const Place& place) {
  llvm::Value* zero = llvm::Constant::getNullValue(place.type);
  const llvm::DataLayout& layout = b_.GetInsertBlock()->getModule()->getDataLayout();
  if (place.start != nullptr) {
    // Without a masked operation on it, a small temporary can live in registers.
    if (place.mask == nullptr || llvm::isDereferenceablePointer(place.start, place.type, layout)) {
      llvm::Value* all =
          Tagged(b_.CreateAlignedLoad(place.type, place.start, place.alignment), place.tag);
      return place.mask != nullptr ? b_.CreateSelect(place.mask, all, zero) : all;
    }
    zero = AsVector(zero);
    llvm::Value* some = Tagged(b_.CreateMaskedLoad(zero->getType(), place.start, place.alignment,
                                                   AsVector(place.mask), zero),
                               place.tag);
    return b_.CreateBitCast(some, place.type);
  }
  return Tagged(b_.CreateMaskedGather(place.type, place.lanes, place.alignment, place.mask, zero),
                place.tag);
}

// Scalar accesses beat a gather or a scatter, unless that is AVX-512's and its indices are already
// in a vector.
std::vector<Expr> ExprEmitter::LaneByLane(const Expr& index) {
  if (!IsScattered(index)) return {};
  std::vector<Expr> scalars(index.type().lanes);
  for (size_t lane = 0; lane < scalars.size(); ++lane) scalars[lane] = LaneOf(index, lane);
  if (absl::c_linear_search(scalars, Expr())) {
    if (kernel_.instructions.has_avx512) return {};
    const Var indices("indices", index.type());
    Bind(indices, Emit(index));
    for (int lane = 0; lane < std::ssize(scalars); ++lane)
      scalars[lane] = Expr(Shuffle{{indices}, {lane}});
  }
  return Map(scalars, [](const Expr& scalar) { return CastTo(kInt64, scalar); });
}

// LLVM would branch for each lane. Instead, the lanes that are off repeat one that is on.
llvm::Value* ExprEmitter::EmitMaskedGather(const Var& data, DataType element, const Expr& index,
                                           const Expr& mask) {
  const int lanes = index.type().lanes;
  llvm::Value* on = Emit(mask);
  llvm::Value* indices = Emit(index);
  llvm::Value* zero = llvm::Constant::getNullValue(TypeOf(element.with_lanes(lanes)));
  llvm::Value* result = Reserve(zero->getType());
  b_.CreateStore(zero, result);
  const auto gather = [&] {
    llvm::Value* some = b_.CreateIntMaxReduce(
        b_.CreateSelect(on, indices, llvm::Constant::getNullValue(indices->getType())));
    const Var safe("safe", index.type());
    Bind(safe, b_.CreateSelect(on, indices, b_.CreateVectorSplat(lanes, some)));
    b_.CreateStore(b_.CreateSelect(on, EmitLoad(data, element, safe, Expr()), zero), result);
  };
  EmitIf(b_, b_.CreateOrReduce(on), gather, [] {});
  return b_.CreateLoad(zero->getType(), result);
}

llvm::Value* ExprEmitter::EmitBufferLoad(const BufferLoad& load) {
  const auto& [data, element] = std::pair(load.buffer->data, load.buffer->dtype);
  const Expr& index = load.indices[0];
  const std::optional<int64_t> length = AsInt(load.buffer->shape[0]);
  if (!IsScattered(index) || index.As<Ramp>() || index.As<Broadcast>() || !length ||
      element.is_bool() || element.is_vector() || !index.type().is_signed())
    return EmitLoad(data, element, index, load.mask);
  const auto [base, offsets] = SplitOffLanes(index);
  const Var named("offsets", offsets.type());
  Bind(named, Emit(offsets));
  const auto tag = kernel_.alias_tags.find(data);
  const Gather gather{values_.at(data),
                      *length,
                      TypeOf(element),
                      tag == kernel_.alias_tags.end() ? nullptr : tag->second,
                      Emit(CastTo(kInt64, base)),
                      ValueOf(named)};
  if (llvm::Value* found = LookUpInRegisters(b_, gather, kernel_.instructions))
    return load.mask ? b_.CreateSelect(Emit(load.mask), found,
                                       llvm::Constant::getNullValue(found->getType()))
                     : found;
  // An index that is cheap as scalars is emitted again, as those.
  return EmitLoad(data, element,
                  LaneOf(index, 0)   ? index
                  : offsets == index ? Expr(named)
                                     : BroadcastTo(index.type().lanes, base) + named,
                  load.mask);
}

llvm::Value* ExprEmitter::EmitLoad(const Var& data, DataType element, const Expr& index,
                                   const Expr& mask) {
  const int lanes = index.type().lanes;
  if (const auto* same = index.As<Broadcast>()) {
    if (!mask) return b_.CreateVectorSplat(lanes, EmitLoad(data, element, same->value, mask));
    // One scalar load serves all lanes. If none is on, it reads a constant zero instead.
    Place place = Locate(data, element, same->value, Expr());
    llvm::Value* active = Emit(mask);
    llvm::Value* zero = b_.GetInsertBlock()->getModule()->getNamedGlobal("tenon.zero");
    if (zero == nullptr) zero = AddConstant(b_, b_.getInt64(0), "tenon.zero");
    place.start = b_.CreateSelect(b_.CreateOrReduce(active), place.start, zero);
    llvm::Value* all = b_.CreateVectorSplat(lanes, Read(place));
    all = b_.CreateSelect(active, all, llvm::Constant::getNullValue(all->getType()));
    return element.is_bool() ? b_.CreateIsNotNull(all) : all;
  }
  if (mask && IsScattered(index) && !kernel_.instructions.has_avx512)
    return EmitMaskedGather(data, element, index, mask);
  if (const std::vector<Expr> scalars = mask ? std::vector<Expr>() : LaneByLane(index);
      !scalars.empty()) {
    llvm::Value* result = llvm::PoisonValue::get(TypeOf(element.with_lanes(lanes)));
    for (int lane = 0; lane < lanes; ++lane)
      result = b_.CreateInsertElement(result, EmitLoad(data, element, scalars[lane], mask), lane);
    return result;
  }
  llvm::Value* value = Read(Locate(data, element, index, mask));
  return element.is_bool() ? b_.CreateIsNotNull(value) : value;
}

void ExprEmitter::Write(const Place& place, llvm::Value* value) {
  if (place.start == nullptr) {
    Tagged(b_.CreateMaskedScatter(value, place.lanes, place.alignment, place.mask), place.tag);
    return;
  }
  // A masked store to the function's own stack, which is all that is dereferenceable, becomes a
  // load, a select and a store. No other thread can see the unchanged lanes being written back.
  const llvm::DataLayout& layout = b_.GetInsertBlock()->getModule()->getDataLayout();
  if (place.mask != nullptr && !llvm::isDereferenceablePointer(place.start, place.type, layout)) {
    Tagged(
        b_.CreateMaskedStore(AsVector(value), place.start, place.alignment, AsVector(place.mask)),
        place.tag);
    return;
  }
  if (place.mask != nullptr) {
    value = b_.CreateSelect(
        place.mask, value,
        Tagged(b_.CreateAlignedLoad(place.type, place.start, place.alignment), place.tag));
  }
  Tagged(b_.CreateAlignedStore(value, place.start, place.alignment), place.tag);
}

void ExprEmitter::EmitStore(const Var& data, DataType element, const Expr& index, const Expr& value,
                            const Expr& mask) {
  llvm::Value* stored = Emit(value);
  if (const std::vector<Expr> scalars = mask ? std::vector<Expr>() : LaneByLane(index);
      !scalars.empty()) {
    // All indices are worked out first, since a store may change what they are loaded from.
    const std::vector<Place> places =
        Map(scalars, [&](const Expr& scalar) { return Locate(data, element, scalar, mask); });
    for (size_t lane = 0; lane < places.size(); ++lane)
      Write(places[lane],
            b_.CreateZExtOrBitCast(b_.CreateExtractElement(stored, lane), places[lane].type));
    return;
  }
  const Place place = Locate(data, element, index, mask);
  Write(place, element.is_bool() ? b_.CreateZExt(stored, place.type) : stored);
}

}  // namespace tenon::llvm_backend
