#ifndef TENON_CODEGEN_LLVM_EMIT_DISPATCH_H_
#define TENON_CODEGEN_LLVM_EMIT_DISPATCH_H_

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "llvm/IR/Function.h"
#include "llvm/Target/TargetMachine.h"

namespace tenon::llvm_backend {

// Whether it is x86-64, or one of x86-64-v2 to x86-64-v4.
bool IsLevel(std::string_view cpu);

// The bits that CPUID and XGETBV must report for the instructions that LLVM may choose for a
// processor.
struct CpuNeeds {
  static CpuNeeds Of(const llvm::TargetMachine& machine);
  bool empty() const { return bits == decltype(bits){}; }

  std::array<uint32_t, 8> bits{};
};

struct CpuEntry {
  std::string cpu;
  CpuNeeds needs;
  llvm::Function* entry;
};

// Adds `symbol`, which goes on to the last of `entries` that the machine can run, or fails with a
// message. It chooses as the program loads, or at its first call if that comes earlier.
llvm::Function* EmitDispatch(const std::vector<CpuEntry>& entries, const std::string& symbol);

}  // namespace tenon::llvm_backend

#endif  // TENON_CODEGEN_LLVM_EMIT_DISPATCH_H_
