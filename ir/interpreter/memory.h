#ifndef TENON_IR_INTERPRETER_MEMORY_H_
#define TENON_IR_INTERPRETER_MEMORY_H_

#include <cstdint>
#include <cstdlib>
#include <memory>
#include <optional>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "tenon/ir/data_type.h"
#include "tenon/ir/interpreter/rounding_error.h"
#include "tenon/ir/interpreter/running_sum.h"

namespace tenon::interpreter {

// The bytes of one argument or one temporary.
class Memory {
 public:
  // The memory of an argument, all of which counts as written.
  Memory(void* data, int64_t size) : data_(static_cast<char*>(data)), size_(size) {}
  // The memory of a temporary, or null if the allocation fails.
  static std::shared_ptr<Memory> Reserve(int64_t size);

  bool Holds(int64_t offset, DataType type) const {
    return offset >= 0 && offset <= size_ - type.bytes();
  }

  // Both require Holds(), and end the element's sum. Reading gives nothing where nothing was
  // written.
  std::optional<Lane> Read(int64_t offset, DataType type);
  void Write(int64_t offset, const Lane& lane);

  // An update takes the element's sum, if it has one, and hands it back after it has written.
  std::optional<RunningSum> TakeSum(int64_t offset);
  void KeepSum(int64_t offset, RunningSum sum) { sums_.insert_or_assign(offset, std::move(sum)); }

  // The bytes, for a C function. It may write any of them, so they all count as written.
  char* Expose();

  // The values that have a tolerance, by offset.
  const absl::flat_hash_map<int64_t, Lane>& inexact() const { return inexact_; }

 private:
  char* data_;
  int64_t size_;
  bool is_exposed_ = false;
  // A temporary's bytes, then a written flag for each.
  std::unique_ptr<char, decltype(&std::free)> owned_{nullptr, &std::free};
  absl::flat_hash_map<int64_t, Lane> inexact_;
  absl::flat_hash_map<int64_t, RunningSum> sums_;
};

}  // namespace tenon::interpreter

#endif  // TENON_IR_INTERPRETER_MEMORY_H_
