#ifndef TENON_IR_TARGET_H_
#define TENON_IR_TARGET_H_

#include <cstdint>
#include <string>
#include <tuple>

#include "tenon/ir/stmt.h"

namespace tenon {

// The kind of machine that a function says it is written for.
struct Target {
  std::string kind;     // Such as "llvm", "vulkan" or "cuda".
  Annotations options;  // Such as "mcpu", or the "host" target.

  static constexpr auto Fields() { return std::tuple(&Target::kind, &Target::options); }
};

// A line of a CPU's cache, which is what one prefetch fetches.
inline constexpr int kLineBytes = 64;

// What the automatic schedule and the code generator know about a processor.
struct CpuDescription {
  std::string name = "x86-64";  // As LLVM spells it.
  std::string features;         // Beyond those of `name`, as in "+avx2,-avx512f".
  int vector_bytes = 16;
  int vector_registers = 16;
  int64_t l1_bytes = int64_t{32} << 10;  // Data caches, for one core.
  int64_t l2_bytes = int64_t{512} << 10;
  int threads = 1;
};

}  // namespace tenon

#endif  // TENON_IR_TARGET_H_
