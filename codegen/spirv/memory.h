#ifndef TENON_CODEGEN_SPIRV_MEMORY_H_
#define TENON_CODEGEN_SPIRV_MEMORY_H_

#include <cstddef>
#include <cstdint>
#include <map>
#include <string_view>
#include <tuple>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "spirv/unified1/spirv.hpp11"
#include "tenon/codegen/spirv/assembler.h"
#include "tenon/codegen/spirv/scalars.h"
#include "tenon/codegen/spirv/shader_state.h"
#include "tenon/ir/build.h"
#include "tenon/ir/data_type.h"
#include "tenon/ir/effects.h"
#include "tenon/ir/expr.h"
#include "tenon/ir/function.h"
#include "tenon/ir/operation.h"

namespace tenon::spirv_backend {

// A scalar, or a vector as its lanes. GPUs compute lane by lane, so only loads and stores use
// vectors.
using Lanes = std::vector<Id>;

// The elements that an access touches.
struct Place {
  Var data;
  DataType element;  // A scalar type.
  Lanes offsets;     // 32 bits each. Just the first if they are adjacent.
  int lanes = 1;
  int64_t alignment = 1;            // If they are adjacent, a divisor of the first offset.
  Lanes mask;                       // Empty if every lane is on.
  bool zeroes_masked_lanes = true;  // Otherwise a load may give anything in a lane that is off.
  Id guard = 0;  // If it is false, a load's value is not used, and its offsets may be anything.
};

// The arguments and temporaries of one shader.
class ShaderMemory {
 public:
  ShaderMemory(ShaderState& state, Scalars& scalars, const PrimFunc& kernel);

  // Binds the next storage buffer.
  void DeclareArgument(const Buffer& buffer);
  void DeclareTemporary(const Buffer& buffer);
  // Call it once every access is emitted.
  void Finish();

  // The offset `base` + `rest`, where `base` is a multiple of 4. Accesses with one base then share
  // the division that finds their vectors, and the driver can fold each constant into its
  // instruction.
  Id OffsetFrom(Id base, int64_t rest);

  Lanes Load(const Place& place);
  // Adjacent bytes as the 32-bit words that hold them. Empty unless they can be loaded so.
  Lanes LoadWords(const Place& place);
  // What this thread has put in memory of kSubgroupScope that holds a 32-bit type.
  Id LoadOwnSlot(const Buffer& slots);
  void Store(const Place& place, const Lanes& value);
  // Gives the old value.
  Id Update(const Place& place, BinaryOp op, Id operand);

  // For a cooperative matrix in shared memory: a pointer to its first element, its stride in what
  // that points to, and how to access it.
  std::tuple<Id, Id, spv::MemoryAccessMask> MatrixAt(const Place& first, int64_t stride);

  // Call this before emitting each statement that holds no other, and each loop.
  void NoteAccesses(const Stmt& stmt);
  // It orders the arguments' memory too, but only if a written one may have been accessed before
  // it. That has a GPU wait for all its loads, and empty its nearest cache.
  void Barrier();

  bool IsWritten(const Var& data) const { return effects_.writes.contains(data); }
  // Whether a load may run where the kernel has none, since nothing can race with it.
  bool IsReadOnlyArgument(const Var& data) const;
  int64_t shared_bytes() const { return shared_bytes_; }

 private:
  struct Array {
    Buffer owner;
    spv::StorageClass storage;
    int stored_bits = 32;  // Of each entry. An entry may hold several narrow elements.
    bool is_packed = false;
    int binding = 0;
    int entry_lanes = 1;          // Of a temporary.
    std::map<int, Id> variables;  // By the lanes of an entry. They are the same memory.
  };

  // Null after an error.
  Array* Find(const Place& place);
  bool HoldsBits(const Array& array) const;
  Id StoredType(const Array& array, int lanes);
  Id Address(Array& array, Id entry, int lanes = 1);
  Id BindingOf(Array& array, int lanes);
  // Which entry of `lanes` elements holds the one at `offset`.
  Id EntryOf(const Array& array, Id offset, int lanes);
  Id OffsetOf(const Place& place, int lane);
  // How many lanes one instruction can move.
  int WidthOf(const Array& array, const Place& place) const;
  spv::MemoryAccessMask AccessTo(const Array& array) const;
  Lanes Read(Array& array, Id offset, int lanes);
  Lanes ReadWithoutBranches(Array& array, const Place& place);
  void Write(Array& array, Id offset, const Lanes& value);
  // For packed elements: the word's address, and where in it the element starts.
  std::pair<Id, Id> Locate(Array& array, Id offset);

  ShaderState& state_;
  Assembler& a_;
  Scalars& s_;
  Effects effects_;
  bool has_barriers_;
  bool has_accessed_outputs_ = false;
  bool has_ordered_outputs_ = false;
  absl::flat_hash_set<Var> volatile_;
  absl::flat_hash_set<Var> atomic_;
  absl::flat_hash_set<Var> vectorized_;
  absl::flat_hash_set<Var> loaded_early_;

  std::vector<Array> arrays_;
  absl::flat_hash_map<Var, size_t> positions_;
  absl::flat_hash_map<Id, std::pair<Id, int64_t>> parts_;  // What OffsetFrom made each offset of.
  int bindings_ = 0;
  int64_t shared_bytes_ = 0;
};

// A variable for the block at `binding` of descriptor set 0.
Id DeclareBinding(Assembler& a, spv::StorageClass storage, Id block, int binding,
                  std::string_view name);

}  // namespace tenon::spirv_backend

#endif  // TENON_CODEGEN_SPIRV_MEMORY_H_
