#ifndef TENON_CODEGEN_SPIRV_ASSEMBLER_H_
#define TENON_CODEGEN_SPIRV_ASSEMBLER_H_

#include <climits>
#include <cstdint>
#include <optional>
#include <set>
#include <string_view>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/functional/function_ref.h"
#include "spirv/unified1/GLSL.std.450.h"
#include "spirv/unified1/spirv.hpp11"
#include "tenon/ir/expr.h"
#include "tenon/ir/stmt.h"

namespace tenon::spirv_backend {

using Id = uint32_t;

// Writes one SPIR-V module, instruction by instruction, each into its proper section.
// An operand is an id, a number, an enumerator, a string or a list of ids.
class Assembler {
 public:
  explicit Assembler(int vulkan_minor);

  // Cooperative matrices need Vulkan's memory model. Call this before any entry point.
  void UseVulkanMemoryModel();
  bool has_vulkan_memory_model() const {
    return capabilities_.contains(spv::Capability::VulkanMemoryModel);
  }
  Id ScopeId(spv::Scope scope);
  // Waits for the whole workgroup, and makes its writes to shared memory visible to it.
  void Barrier(bool orders_buffers);

  Id NewId() { return next_id_++; }
  void Declare(spv::Capability capability) { capabilities_.insert(capability); }
  // Does nothing if the module's version is 1.`core_minor` or later, which includes the extension.
  void DeclareExtension(std::string_view name, int core_minor = INT_MAX);

  // The same operands give the same type.
  template <class... Operands>
  Id Type(spv::Op op, const Operands&... operands) {
    return Interned(op, 0, WordsOf(operands...));
  }
  // A type of its own, to be decorated.
  template <class... Operands>
  Id NewType(spv::Op op, const Operands&... operands) {
    const Id id = NewId();
    Append(globals_, op, WordsOf(id, operands...));
    return id;
  }
  Id Bool() { return Type(spv::Op::OpTypeBool); }
  // Integers have no sign; the instructions do.
  Id Int(int bits = 32) { return Type(spv::Op::OpTypeInt, bits, 0); }
  Id Pointer(spv::StorageClass storage, Id type) {
    return Type(spv::Op::OpTypePointer, storage, type);
  }

  Id Constant(Id type, uint64_t value, int bits);
  Id Word(uint32_t value) { return Constant(Int(), value, 32); }
  Id Truth(bool value) {
    return Interned(value ? spv::Op::OpConstantTrue : spv::Op::OpConstantFalse, Bool(), {});
  }
  // The bits of a number that Constant() made.
  std::optional<uint64_t> ValueOf(Id id) const;

  // Belongs to the current entry point.
  Id Variable(spv::StorageClass storage, Id type, std::string_view name = "");
  template <class... Operands>
  void Decorate(Id id, spv::Decoration decoration, const Operands&... operands) {
    Append(decorations_, spv::Op::OpDecorate, WordsOf(id, decoration, operands...));
  }
  // A struct that can be a buffer, with its members `stride` bytes apart.
  Id BlockOf(const std::vector<Id>& members, int stride);

  // An instruction with a result, and one without.
  template <class... Operands>
  Id Op(spv::Op op, Id type, const Operands&... operands) {
    return Instruction(op, type, WordsOf(operands...));
  }
  template <class... Operands>
  void Do(spv::Op op, const Operands&... operands) {
    Append(code_, op, WordsOf(operands...));
  }
  template <class... Operands>
  Id Glsl(GLSLstd450 function, Id type, Operands... operands) {
    if (glsl_ == 0) glsl_ = NewId();
    return Op(spv::Op::OpExtInst, type, glsl_, function, operands...);
  }

  // Structured control flow. The callbacks emit the parts.
  using Part = absl::FunctionRef<void()>;
  void If(Id condition, Part if_true, Part if_false = [] {}, bool is_likely = false);
  // Gives the values, of `type`, of the side that ran.
  using Side = absl::FunctionRef<std::vector<Id>()>;
  std::vector<Id> Choose(Id condition, Id type, Side if_true, Side if_false,
                         bool is_likely = false);
  void While(absl::FunctionRef<Id()> condition, Part body);
  // Ends the invocation. It must be the last thing in a part.
  void Return();

  void BeginEntryPoint();
  template <class... Operands>
  void SetMode(spv::ExecutionMode mode, const Operands&... operands) {
    Append(modes_, spv::Op::OpExecutionMode, WordsOf(function_, mode, operands...));
  }
  void EndEntryPoint(std::string_view name);

  std::vector<uint32_t> Finish() const;

 private:
  using Words = std::vector<uint32_t>;

  template <class... Operands>
  static Words WordsOf(const Operands&... operands) {
    Words words;
    words.reserve(sizeof...(operands));
    (Add(words, operands), ...);
    return words;
  }
  template <class Number>
    requires std::is_scalar_v<Number>
  static void Add(Words& words, Number number) {
    words.push_back(static_cast<uint32_t>(number));
  }
  static void Add(Words& words, const Words& more) {
    words.insert(words.end(), more.begin(), more.end());
  }
  static void Add(Words& words, std::string_view text);
  static void Append(Words& section, spv::Op op, const Words& operands);

  // `type` is 0 for a type.
  Id Interned(spv::Op op, Id type, const Words& operands);
  // Index arithmetic is done once in each block. Repeats of it would be half of an unrolled tile.
  Id Instruction(spv::Op op, Id type, const Words& operands);
  void StartBlock(Id label);
  void BranchTo(Id label);

  int minor_version_;
  Id next_id_ = 1;
  Id glsl_ = 0;
  std::set<spv::Capability> capabilities_ = {spv::Capability::Shader};
  std::set<std::string_view> extensions_;
  absl::flat_hash_map<Words, Id> interned_;
  absl::flat_hash_map<Id, uint64_t> constants_;
  Words entry_points_, modes_, names_, decorations_, globals_, functions_;

  // Of the current entry point.
  Id function_ = 0;
  Id first_block_ = 0;
  Id block_ = 0;  // 0 once it has ended.
  Words interface_, locals_, code_;
  absl::flat_hash_map<Words, Id> in_block_;  // The current block's index arithmetic.
};

}  // namespace tenon::spirv_backend

#endif  // TENON_CODEGEN_SPIRV_ASSEMBLER_H_
