#include "tenon/codegen/spirv/memory.h"

#include <algorithm>
#include <cstdlib>
#include <iterator>
#include <numeric>
#include <optional>

#include "absl/algorithm/container.h"
#include "absl/strings/str_cat.h"
#include "tenon/codegen/spirv/arithmetic.h"
#include "tenon/ir/attributes.h"
#include "tenon/ir/gpu.h"
#include "tenon/ir/stmt.h"
#include "tenon/ir/threads.h"
#include "tenon/ir/visit.h"

namespace tenon::spirv_backend {
namespace {

using enum spv::Op;
using Storage = spv::StorageClass;

constexpr int kMaxVectorBytes = 16;
constexpr int kMaxLanes = 4;

// It is NaN unless the shape is constant.
double ElementsIn(const Buffer& buffer) {
  double length = buffer->dtype.lanes;
  for (const Expr& extent : buffer->shape)
    length *= AsInt(extent) ? std::max<int64_t>(*AsInt(extent), 1) : NAN;
  return length;
}

bool IsExchanged(const Buffer& buffer) { return buffer->scope == kSubgroupScope; }

}  // namespace

Id DeclareBinding(Assembler& a, Storage storage, Id block, int binding, std::string_view name) {
  const Id variable = a.Variable(storage, block, name);
  a.Decorate(variable, spv::Decoration::DescriptorSet, 0);
  a.Decorate(variable, spv::Decoration::Binding, binding);
  return variable;
}

ShaderMemory::ShaderMemory(ShaderState& state, Scalars& scalars, const PrimFunc& kernel)
    : state_(state),
      a_(state.assembler),
      s_(scalars),
      effects_(EffectsOf(kernel.body)),
      has_barriers_(ContainsBarrier(kernel.body)) {
  ForEach<Attribute>(kernel.body, [&](const Attribute& attribute) {
    volatile_.insert(VolatileMemoryOf(attribute));
  });
  ForEach<Call>(kernel.body, [&](const Call& /*call*/, const Expr& expr) {
    if (const std::optional<Atomic> atomic = MatchAtomic(expr))
      atomic_.insert(atomic->place->buffer->data);
  });
  const auto note_vectors = [&](const auto& access) {
    const auto* ramp = access.indices.size() == 1 ? access.indices[0].template As<Ramp>() : nullptr;
    if (ramp != nullptr && IsInt(ramp->stride, 1) && ramp->lanes % kMaxLanes == 0)
      vectorized_.insert(access.buffer->data);
  };
  ForEach<LetStmt>(kernel.body, [&](const LetStmt& let) {
    if (has_barriers_) loaded_early_.merge(EffectsOf(let.value).reads);
  });
  ForEach<BufferLoad>(kernel.body, note_vectors);
  ForEach<BufferStore>(kernel.body, note_vectors);
}

void ShaderMemory::DeclareArgument(const Buffer& buffer) {
  const int bits = buffer->dtype.bits;
  const bool is_packed =
      bits < 32 && !state_.gpu.Has(bits == 8 ? GpuFeature::kStorage8 : GpuFeature::kStorage16);
  positions_[buffer->data] = arrays_.size();
  arrays_.push_back(
      {buffer, Storage::StorageBuffer, is_packed ? 32 : bits, is_packed, bindings_++});
}

void ShaderMemory::DeclareTemporary(const Buffer& buffer) {
  const int bits = buffer->dtype.bits;
  const bool is_shared = IsShared(buffer) && !IsExchanged(buffer);
  const bool is_narrow =
      is_shared && state_.gpu.Has(bits == 8 ? GpuFeature::kInt8 : GpuFeature::kInt16);
  Array array{buffer, is_shared ? Storage::Workgroup : Storage::Function,
              is_narrow ? bits : std::max(bits, 32)};
  double length = ElementsIn(buffer);
  if (!(length <= INT32_MAX) || !buffer->strides.empty() || buffer->elem_offset) {
    state_.Fail(
        absl::StrCat("'", buffer->name,
                     "' is in a kernel, so it needs a constant size below 2^31 and no strides"));
    length = 1;
  }
  if (IsExchanged(buffer)) length = 1;
  if (is_shared && bits <= 32 && std::fmod(length, kMaxLanes) == 0 &&
      vectorized_.contains(buffer->data) && !atomic_.contains(buffer->data))
    array.entry_lanes = kMaxLanes;
  const Id entry = StoredType(array, array.entry_lanes);
  const int64_t entries = static_cast<int64_t>(length) / array.entry_lanes;
  array.variables[1] =
      a_.Variable(array.storage, a_.Type(OpTypeArray, entry, a_.Word(entries)), buffer->name);
  if (const int bytes = array.stored_bits / 8 * array.entry_lanes; is_shared)
    shared_bytes_ = (shared_bytes_ + bytes - 1) / bytes * bytes + entries * bytes;
  positions_[buffer->data] = arrays_.size();
  arrays_.push_back(std::move(array));
}

void ShaderMemory::NoteAccesses(const Stmt& stmt) {
  if (!has_barriers_ || has_accessed_outputs_) return;
  const Effects effects = EffectsOf(stmt);
  has_accessed_outputs_ = absl::c_any_of(arrays_, [&](const Array& array) {
    const Var& data = array.owner->data;
    return array.storage == Storage::StorageBuffer &&
           (IsWritten(data) || volatile_.contains(data)) &&
           (effects.reads.contains(data) || effects.writes.contains(data));
  });
}

void ShaderMemory::Barrier() {
  a_.Barrier(has_accessed_outputs_);
  has_ordered_outputs_ |= has_accessed_outputs_;
}

void ShaderMemory::Finish() {
  for (const Array& array : arrays_) {
    if (array.storage != Storage::StorageBuffer) continue;
    const Var& data = array.owner->data;
    for (const auto& [lanes, variable] : array.variables) {
      // A driver that knows that nothing writes a buffer moves each load of it down to its first
      // use. That would undo LoadEarly, so such a buffer claims that it may be another.
      const bool is_pinned = !IsWritten(data) && loaded_early_.contains(data);
      if (!IsWritten(data) && !is_pinned) a_.Decorate(variable, spv::Decoration::NonWritable);
      if (is_pinned || (IsWritten(data) && array.variables.size() > 1))
        a_.Decorate(variable, spv::Decoration::Aliased);
      if (a_.has_vulkan_memory_model()) continue;
      // A barrier orders only coherent accesses.
      if ((IsWritten(data) && has_ordered_outputs_) || volatile_.contains(data))
        a_.Decorate(variable, spv::Decoration::Coherent);
      if (volatile_.contains(data)) a_.Decorate(variable, spv::Decoration::Volatile);
    }
  }
}

ShaderMemory::Array* ShaderMemory::Find(const Place& place) {
  const auto found = positions_.find(place.data);
  if (found == positions_.end()) {
    state_.Fail(absl::StrCat("'", place.data.name(), "' points to no buffer"));
    return nullptr;
  }
  Array& array = arrays_[found->second];
  if (place.element == array.owner->dtype.element()) return &array;
  state_.Fail(absl::StrCat("the buffer '", array.owner->name, "' holds ",
                           array.owner->dtype.element().name(), ", and SPIR-V cannot access it as ",
                           place.element.name()),
              "load its own type, and use T.reinterpret");
  return nullptr;
}

// Atomics on floats are done on their bits.
bool ShaderMemory::HoldsBits(const Array& array) const {
  return array.owner->dtype.bits < 32 || atomic_.contains(array.owner->data);
}

Id ShaderMemory::StoredType(const Array& array, int lanes) {
  if (lanes > 1) return a_.Type(OpTypeVector, StoredType(array, 1), lanes);
  const DataType element = array.owner->dtype.element();
  if (array.stored_bits >= 32)
    return s_.TypeOf(HoldsBits(array) ? Scalars::BitsType(element) : element);
  const bool is_byte = array.stored_bits == 8;
  state_.Require(array.storage == Storage::Workgroup
                     ? (is_byte ? GpuFeature::kInt8 : GpuFeature::kInt16)
                     : (is_byte ? GpuFeature::kStorage8 : GpuFeature::kStorage16),
                 element.name());
  return a_.Int(array.stored_bits);
}

Id ShaderMemory::Address(Array& array, Id entry, int lanes) {
  const Id type = StoredType(array, lanes);
  const Id pointer = a_.Pointer(array.storage, type);
  if (array.storage != Storage::StorageBuffer) {
    if (lanes == array.entry_lanes)
      return a_.Op(OpAccessChain, pointer, array.variables[1],
                   IsExchanged(array.owner) ? a_.Word(0) : entry);
    const Id lane = parts_.contains(entry)
                        ? a_.Word(parts_[entry].second & (kMaxLanes - 1))
                        : s_.Op(OpBitwiseAnd, kUInt32, entry, a_.Word(kMaxLanes - 1));
    return a_.Op(OpAccessChain, pointer, array.variables[1], EntryOf(array, entry, kMaxLanes),
                 lane);
  }
  // An index is signed, and only bytes can be as many as 2^31. They are then lanes of vectors.
  if (lanes == 1 && array.stored_bits == 8 && !(ElementsIn(array.owner) <= INT32_MAX))
    return a_.Op(OpAccessChain, pointer, BindingOf(array, kMaxLanes), a_.Word(0),
                 EntryOf(array, entry, kMaxLanes),
                 s_.Op(OpBitwiseAnd, kUInt32, entry, a_.Word(kMaxLanes - 1)));
  return a_.Op(OpAccessChain, pointer, BindingOf(array, lanes), a_.Word(0), entry);
}

Id ShaderMemory::BindingOf(Array& array, int lanes) {
  Id& variable = array.variables[lanes];
  if (variable == 0) {
    const Id entries = a_.NewType(OpTypeRuntimeArray, StoredType(array, lanes));
    a_.Decorate(entries, spv::Decoration::ArrayStride, array.stored_bits / 8 * lanes);
    variable = DeclareBinding(a_, array.storage, a_.BlockOf({entries}, 0), array.binding,
                              array.owner->name);
  }
  return variable;
}

Id ShaderMemory::OffsetFrom(Id base, int64_t rest) {
  const Id offset = s_.Op(OpIAdd, kUInt32, base, a_.Word(rest));
  parts_[offset] = {base, rest};
  return offset;
}

Id ShaderMemory::EntryOf(const Array& array, Id offset, int lanes) {
  // The base may be negative. It fits an int32 if the offset and the rest are both below this, as
  // the offset is unless a large buffer has narrow elements.
  constexpr int64_t kLimit = 1 << 30;
  const bool is_short = array.storage != Storage::StorageBuffer || array.owner->dtype.bits >= 32;
  const auto found = parts_.find(offset);
  if (lanes != kMaxLanes || !is_short || found == parts_.end() ||
      std::abs(found->second.second) >= kLimit)
    return EmitBinary(s_, BinaryOp::kDiv, kUInt32, offset, a_.Word(lanes));
  const auto [base, rest] = found->second;
  return s_.Op(OpIAdd, kUInt32, s_.Op(OpShiftRightArithmetic, kUInt32, base, a_.Word(2)),
               a_.Word(rest >> 2));
}

Id ShaderMemory::OffsetOf(const Place& place, int lane) {
  if (static_cast<size_t>(lane) < place.offsets.size()) return place.offsets[lane];
  const auto found = parts_.find(place.offsets[0]);
  return found != parts_.end() ? OffsetFrom(found->second.first, found->second.second + lane)
                               : s_.Op(OpIAdd, kUInt32, place.offsets[0], a_.Word(lane));
}

int ShaderMemory::WidthOf(const Array& array, const Place& place) const {
  if (array.is_packed || place.offsets.size() > 1 || !place.mask.empty()) return 1;
  const int width = std::gcd<int64_t>(std::gcd<int64_t>(place.alignment, place.lanes),
                                      std::min(kMaxLanes, kMaxVectorBytes / place.element.bytes()));
  return array.storage == Storage::StorageBuffer || width == array.entry_lanes ? width : 1;
}

spv::MemoryAccessMask ShaderMemory::AccessTo(const Array& array) const {
  using Mask = spv::MemoryAccessMask;
  const Var& data = array.owner->data;
  const bool is_ordered = a_.has_vulkan_memory_model() &&
                          (array.storage == Storage::Workgroup ||
                           (array.storage == Storage::StorageBuffer && IsWritten(data)));
  return (volatile_.contains(data) ? Mask::Volatile : Mask::MaskNone) |
         (is_ordered ? Mask::NonPrivatePointer : Mask::MaskNone);
}

std::tuple<Id, Id, spv::MemoryAccessMask> ShaderMemory::MatrixAt(const Place& first,
                                                                 int64_t stride) {
  Array& array = arrays_[positions_.at(first.data)];
  const int lanes = array.entry_lanes;
  return {Address(array, EntryOf(array, first.offsets[0], lanes), lanes), a_.Word(stride / lanes),
          AccessTo(array)};
}

std::pair<Id, Id> ShaderMemory::Locate(Array& array, Id offset) {
  const int bits = array.owner->dtype.bits;
  const Id word =
      Address(array, s_.Op(OpShiftRightLogical, kUInt32, offset, a_.Word(bits == 8 ? 2 : 1)));
  const Id first_bit = s_.Op(OpIMul, kUInt32, offset, a_.Word(bits));
  return {word, s_.Op(OpBitwiseAnd, kUInt32, first_bit, a_.Word(31))};
}

Lanes ShaderMemory::Read(Array& array, Id offset, int lanes) {
  const DataType element = array.owner->dtype.element();
  if (array.is_packed) {
    const auto [word, shift] = Locate(array, offset);
    return {s_.FromBits(element, s_.Op(OpShiftRightLogical, kUInt32,
                                       s_.Op(OpLoad, kUInt32, word, AccessTo(array)), shift))};
  }
  const Id address = Address(array, EntryOf(array, offset, lanes), lanes);
  Id loaded = a_.Op(OpLoad, StoredType(array, lanes), address, AccessTo(array));
  if (IsExchanged(array.owner)) {
    state_.Require(GpuFeature::kSubgroupShuffle, "a shuffle");
    loaded =
        a_.Op(OpGroupNonUniformShuffle, StoredType(array, 1), a_.ScopeId(spv::Scope::Subgroup),
              loaded, s_.Op(OpBitwiseAnd, kUInt32, offset, a_.Word(state_.gpu.subgroup_size - 1)));
  }
  if (array.stored_bits < 32)
    loaded =
        a_.Op(OpUConvert, lanes == 1 ? a_.Int() : a_.Type(OpTypeVector, a_.Int(), lanes), loaded);
  Lanes value(lanes, loaded);
  for (int lane = 0; lane < lanes; ++lane) {
    if (lanes > 1)
      value[lane] = s_.Op(OpCompositeExtract,
                          HoldsBits(array) ? Scalars::BitsType(element) : element, loaded, lane);
    if (HoldsBits(array)) value[lane] = s_.FromBits(element, value[lane]);
  }
  return value;
}

void ShaderMemory::Write(Array& array, Id offset, const Lanes& value) {
  const DataType element = array.owner->dtype.element();
  const int lanes = value.size();
  Lanes stored = value;
  for (Id& lane : stored) lane = HoldsBits(array) ? s_.ToBits(element, lane) : lane;
  if (array.is_packed) {
    // Other threads may be writing the rest of the word.
    const auto [word, shift] = Locate(array, offset);
    const Id scope = a_.ScopeId(spv::Scope::Device);
    const Id relaxed = a_.Word(0);
    const Id field = s_.Op(OpShiftLeftLogical, kUInt32, a_.Word((1 << element.bits) - 1), shift);
    const Id bits = s_.Op(OpShiftLeftLogical, kUInt32, stored[0], shift);
    s_.Op(OpAtomicAnd, kUInt32, word, scope, relaxed,
          s_.Op(OpBitwiseOr, kUInt32, s_.Op(OpNot, kUInt32, field), bits));
    s_.Op(OpAtomicOr, kUInt32, word, scope, relaxed, bits);
    return;
  }
  Id whole = stored[0];
  if (lanes > 1)
    whole = a_.Op(
        OpCompositeConstruct,
        array.stored_bits < 32 ? a_.Type(OpTypeVector, a_.Int(), lanes) : StoredType(array, lanes),
        stored);
  if (array.stored_bits < 32) whole = a_.Op(OpUConvert, StoredType(array, lanes), whole);
  a_.Do(OpStore, Address(array, EntryOf(array, offset, lanes), lanes), whole, AccessTo(array));
}

bool ShaderMemory::IsReadOnlyArgument(const Var& data) const {
  const auto found = positions_.find(data);
  return found != positions_.end() && arrays_[found->second].storage == Storage::StorageBuffer &&
         !IsWritten(data) && !volatile_.contains(data);
}

// A GPU waits for a load at the end of its branch. So a lane that is off reads the first element
// instead, which every binding has.
Lanes ShaderMemory::ReadWithoutBranches(Array& array, const Place& place) {
  int width = WidthOf(array, place);
  const std::vector<Expr>& shape = array.owner->shape;
  const auto is_fixed = [](const Expr& extent) { return AsInt(extent).value_or(0) > 0; };
  if (shape.empty() || !absl::c_all_of(shape, is_fixed) || AsInt(shape.back()) < width) width = 1;
  Lanes value;
  for (int lane = 0; lane < place.lanes; lane += width) {
    Id offset = OffsetOf(place, lane);
    for (const Id is_on : {place.guard, place.mask.empty() ? 0 : place.mask[lane]}) {
      if (is_on != 0) offset = s_.Select(kUInt32, is_on, offset, a_.Word(0));
    }
    absl::c_copy(Read(array, offset, width), std::back_inserter(value));
  }
  for (size_t lane = 0; lane < place.mask.size() && place.zeroes_masked_lanes; ++lane)
    value[lane] = s_.Select(place.element, place.mask[lane], value[lane], s_.Int(place.element, 0));
  return value;
}

Lanes ShaderMemory::Load(const Place& place) {
  const auto zero = [&] { return Lanes{s_.Int(place.element, 0)}; };
  Array* const array = Find(place);
  if (array == nullptr) return Lanes(place.lanes, zero()[0]);
  if ((place.guard != 0 || !place.mask.empty()) && IsReadOnlyArgument(place.data))
    return ReadWithoutBranches(*array, place);
  const int width = WidthOf(*array, place);
  Lanes value;
  for (int lane = 0; lane < place.lanes; lane += width) {
    const auto read = [&] { return Read(*array, OffsetOf(place, lane), width); };
    absl::c_copy(place.mask.empty()
                     ? read()
                     : a_.Choose(place.mask[lane], s_.TypeOf(place.element), read, zero),
                 std::back_inserter(value));
  }
  return value;
}

Lanes ShaderMemory::LoadWords(const Place& place) {
  Array* const array = Find(place);
  if (array == nullptr || array->stored_bits != 8 || !state_.gpu.Has(GpuFeature::kInt8) ||
      place.guard != 0 || WidthOf(*array, place) != kMaxLanes)
    return {};
  state_.Require(GpuFeature::kInt8, "a word of bytes");
  Lanes words;
  for (int lane = 0; lane < place.lanes; lane += kMaxLanes) {
    const Id address =
        Address(*array, EntryOf(*array, OffsetOf(place, lane), kMaxLanes), kMaxLanes);
    words.push_back(s_.Op(OpBitcast, kUInt32,
                          a_.Op(OpLoad, StoredType(*array, kMaxLanes), address, AccessTo(*array))));
  }
  return words;
}

Id ShaderMemory::LoadOwnSlot(const Buffer& slots) {
  Array& array = arrays_[positions_.at(slots->data)];
  return s_.Op(OpLoad, slots->dtype, Address(array, a_.Word(0)));
}

void ShaderMemory::Store(const Place& place, const Lanes& value) {
  Array* const array = Find(place);
  if (array == nullptr) return;
  const int width = WidthOf(*array, place);
  for (int lane = 0; lane < place.lanes; lane += width) {
    const auto write = [&] {
      Write(*array, OffsetOf(place, lane), {value.begin() + lane, value.begin() + lane + width});
    };
    place.mask.empty() ? write() : a_.If(place.mask[lane], write);
  }
}

Id ShaderMemory::Update(const Place& place, BinaryOp op, Id operand) {
  const DataType type = place.element;
  Array* const array = Find(place);
  if (array == nullptr || array->storage == Storage::Function) {
    const Id old = Load(place)[0];
    Store(place, {EmitBinary(s_, op, type, old, operand)});
    return old;
  }
  const bool is_shared = array->storage == Storage::Workgroup;
  if (type.bits == 64)
    state_.Require(is_shared ? GpuFeature::kSharedInt64Atomics : GpuFeature::kBufferInt64Atomics,
                   "a 64-bit atomic update");
  const Id address = Address(*array, place.offsets[0]);
  const Id scope = a_.ScopeId(is_shared ? spv::Scope::Workgroup : spv::Scope::Device);
  const Id relaxed = a_.Word(0);
  if (type.is_integer()) {
    const spv::Op min = type.is_signed() ? OpAtomicSMin : OpAtomicUMin;
    const spv::Op max = type.is_signed() ? OpAtomicSMax : OpAtomicUMax;
    return s_.Op(op == BinaryOp::kAdd   ? OpAtomicIAdd
                 : op == BinaryOp::kMin ? min
                                        : max,
                 type, address, scope, relaxed, operand);
  }
  // Tries until no other thread has come between the read and the write.
  const DataType bits = Scalars::BitsType(type);
  const Id seen = a_.Variable(Storage::Function, s_.TypeOf(bits));
  a_.Do(OpStore, seen, s_.Op(OpAtomicLoad, bits, address, scope, relaxed));
  a_.While(
      [&] {
        const Id expected = s_.Op(OpLoad, bits, seen);
        const Id wanted =
            s_.ToBits(type, EmitBinary(s_, op, type, s_.FromBits(type, expected), operand));
        const Id found = s_.Op(OpAtomicCompareExchange, bits, address, scope, relaxed, relaxed,
                               wanted, expected);
        a_.Do(OpStore, seen, found);
        return s_.Op(OpINotEqual, kBool, found, expected);
      },
      [] {});
  return s_.FromBits(type, s_.Op(OpLoad, bits, seen));
}

}  // namespace tenon::spirv_backend
