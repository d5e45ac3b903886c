#include "tenon/codegen/spirv/assembler.h"

#include <algorithm>
#include <array>
#include <cstddef>
#include <utility>

namespace tenon::spirv_backend {
namespace {

using enum spv::Op;

// The newest SPIR-V 1.x that Vulkan 1.1, 1.2 and 1.3 take.
constexpr int kMinorVersions[] = {3, 5, 6};
constexpr int kLikelyWeight = 128;
// Longer debug names are left out, since an instruction's length must fit in 16 bits.
constexpr size_t kMaxNameBytes = 256;

}  // namespace

Assembler::Assembler(int vulkan_minor)
    : minor_version_(kMinorVersions[std::clamp(vulkan_minor, 1, 3) - 1]) {}

void Assembler::Add(Words& words, std::string_view text) {
  const size_t start = words.size();
  words.resize(start + text.size() / 4 + 1);
  text.copy(reinterpret_cast<char*>(&words[start]), text.size());
}

void Assembler::Append(Words& section, spv::Op op, const Words& operands) {
  Add(section, (operands.size() + 1) << spv::WordCountShift | static_cast<uint32_t>(op));
  Add(section, operands);
}

void Assembler::DeclareExtension(std::string_view name, int core_minor) {
  if (minor_version_ < core_minor) extensions_.insert(name);
}

void Assembler::UseVulkanMemoryModel() { Declare(spv::Capability::VulkanMemoryModel); }

Id Assembler::ScopeId(spv::Scope scope) {
  // Under Vulkan's memory model the device scope needs a further feature. A stream has one queue,
  // so the queue family's scope is enough.
  const bool is_renamed = scope == spv::Scope::Device && has_vulkan_memory_model();
  return Word(static_cast<uint32_t>(is_renamed ? spv::Scope::QueueFamily : scope));
}

void Assembler::Barrier(bool orders_buffers) {
  using Mask = spv::MemorySemanticsMask;
  Mask semantics = Mask::AcquireRelease | Mask::WorkgroupMemory;
  if (orders_buffers) semantics = semantics | Mask::UniformMemory;
  if (has_vulkan_memory_model()) semantics = semantics | Mask::MakeAvailable | Mask::MakeVisible;
  const Id workgroup = ScopeId(spv::Scope::Workgroup);
  Do(OpControlBarrier, workgroup, workgroup, Word(static_cast<uint32_t>(semantics)));
}

Id Assembler::Interned(spv::Op op, Id type, const Words& operands) {
  const auto [entry, is_new] = interned_.try_emplace(WordsOf(op, type, operands), next_id_);
  if (is_new)
    Append(globals_, op, type == 0 ? WordsOf(NewId(), operands) : WordsOf(type, NewId(), operands));
  return entry->second;
}

Id Assembler::Constant(Id type, uint64_t value, int bits) {
  const Id id =
      Interned(OpConstant, type, bits == 64 ? WordsOf(value, value >> 32) : WordsOf(value));
  constants_[id] = bits == 64 ? value : static_cast<uint32_t>(value);
  return id;
}

std::optional<uint64_t> Assembler::ValueOf(Id id) const {
  const auto found = constants_.find(id);
  return found == constants_.end() ? std::nullopt : std::optional(found->second);
}

Id Assembler::Variable(spv::StorageClass storage, Id type, std::string_view name) {
  const Id pointer = Pointer(storage, type);
  const Id id = NewId();
  const bool is_local = storage == spv::StorageClass::Function;
  Append(is_local ? locals_ : globals_, OpVariable, WordsOf(pointer, id, storage));
  if (storage == spv::StorageClass::Input || (!is_local && minor_version_ >= 4))
    interface_.push_back(id);
  if (!name.empty() && name.size() <= kMaxNameBytes) Append(names_, OpName, WordsOf(id, name));
  return id;
}

Id Assembler::BlockOf(const std::vector<Id>& members, int stride) {
  const Id block = NewType(OpTypeStruct, members);
  Decorate(block, spv::Decoration::Block);
  for (size_t i = 0; i < members.size(); ++i)
    Append(decorations_, OpMemberDecorate, WordsOf(block, i, spv::Decoration::Offset, i * stride));
  return block;
}

Id Assembler::Instruction(spv::Op op, Id type, const Words& operands) {
  constexpr spv::Op kOfIndices[] = {OpIAdd,
                                    OpISub,
                                    OpIMul,
                                    OpUDiv,
                                    OpUMod,
                                    OpBitwiseAnd,
                                    OpShiftRightLogical,
                                    OpShiftRightArithmetic,
                                    OpAccessChain,
                                    OpSLessThan,
                                    OpSGreaterThanEqual,
                                    OpLogicalAnd,
                                    OpLogicalNot,
                                    OpSelect,
                                    OpUConvert,
                                    OpSConvert};
  if (std::ranges::count(kOfIndices, op) > 0) {
    const auto [entry, is_new] = in_block_.try_emplace(WordsOf(op, type, operands), next_id_);
    if (!is_new) return entry->second;
  }
  const Id id = NewId();
  Do(op, type, id, operands);
  return id;
}

void Assembler::StartBlock(Id label) {
  in_block_.clear();
  Do(OpLabel, label);
  block_ = label;
}

void Assembler::BranchTo(Id label) {
  if (std::exchange(block_, 0) != 0) Do(OpBranch, label);
}

void Assembler::Return() {
  Do(OpReturn);
  block_ = 0;
}

void Assembler::If(Id condition, Part if_true, Part if_false, bool is_likely) {
  const auto run = [](Part part) {
    part();
    return Words();
  };
  Choose(condition, 0, [&] { return run(if_true); }, [&] { return run(if_false); }, is_likely);
}

std::vector<Id> Assembler::Choose(Id condition, Id type, Side if_true, Side if_false,
                                  bool is_likely) {
  const std::array<Id, 2> starts = {NewId(), NewId()};
  const Id merge = NewId();
  Do(OpSelectionMerge, merge, spv::SelectionControlMask::MaskNone);
  Do(OpBranchConditional, condition, starts[0], starts[1],
     is_likely ? WordsOf(kLikelyWeight, 1) : Words());
  std::array<Words, 2> values;
  std::array<Id, 2> ends{};
  for (int side = 0; side < 2; ++side) {
    StartBlock(starts[side]);
    values[side] = side == 0 ? if_true() : if_false();
    ends[side] = block_;
    BranchTo(merge);
  }
  StartBlock(merge);
  for (size_t i = 0; i < values[0].size(); ++i)
    values[0][i] = Op(OpPhi, type, values[0][i], ends[0], values[1][i], ends[1]);
  return values[0];
}

void Assembler::While(absl::FunctionRef<Id()> condition, Part body) {
  const auto [header, test, start, next, merge] =
      std::array{NewId(), NewId(), NewId(), NewId(), NewId()};
  BranchTo(header);
  StartBlock(header);
  // The condition gets a block of its own, since it may branch and a header may not.
  Do(OpLoopMerge, merge, next, spv::LoopControlMask::MaskNone);
  BranchTo(test);
  StartBlock(test);
  Do(OpBranchConditional, condition(), start, merge);
  StartBlock(start);
  body();
  BranchTo(next);
  StartBlock(next);
  BranchTo(header);
  StartBlock(merge);
}

void Assembler::BeginEntryPoint() {
  function_ = NewId();
  block_ = first_block_ = NewId();
}

void Assembler::EndEntryPoint(std::string_view name) {
  Return();
  Do(OpFunctionEnd);
  in_block_.clear();
  const Id none = Type(OpTypeVoid);
  Append(functions_, OpFunction,
         WordsOf(none, function_, spv::FunctionControlMask::MaskNone, Type(OpTypeFunction, none)));
  Append(functions_, OpLabel, {first_block_});
  Add(functions_, std::exchange(locals_, {}));
  Add(functions_, std::exchange(code_, {}));
  Append(entry_points_, OpEntryPoint,
         WordsOf(spv::ExecutionModel::GLCompute, function_, name, std::exchange(interface_, {})));
}

std::vector<uint32_t> Assembler::Finish() const {
  Words module = WordsOf(spv::MagicNumber, 1 << 16 | minor_version_ << 8, /*generator*/ 0, next_id_,
                         /*schema*/ 0);
  for (const spv::Capability capability : capabilities_)
    Append(module, OpCapability, WordsOf(capability));
  for (const std::string_view extension : extensions_)
    Append(module, OpExtension, WordsOf(extension));
  if (glsl_ != 0) Append(module, OpExtInstImport, WordsOf(glsl_, std::string_view("GLSL.std.450")));
  Append(module, OpMemoryModel,
         WordsOf(spv::AddressingModel::Logical,
                 has_vulkan_memory_model() ? spv::MemoryModel::Vulkan : spv::MemoryModel::GLSL450));
  for (const Words* section :
       {&entry_points_, &modes_, &names_, &decorations_, &globals_, &functions_})
    Add(module, *section);
  return module;
}

}  // namespace tenon::spirv_backend
