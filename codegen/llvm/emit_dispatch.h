#ifndef TENON_CODEGEN_LLVM_EMIT_DISPATCH_H_
#define TENON_CODEGEN_LLVM_EMIT_DISPATCH_H_

#include <string>
#include <string_view>
#include <vector>

#include "llvm/IR/Function.h"

namespace tenon::llvm_backend {

// 1 to 4 for x86-64 to x86-64-v4, and 0 for any other name.
int LevelOf(std::string_view cpu);

struct LevelEntry {
  int level;
  llvm::Function* entry;
};

// Adds `symbol`, which goes on to the last of `entries` that the machine can run, or fails with a
// message. It chooses as the program loads, or at its first call if that comes earlier.
llvm::Function* EmitDispatch(const std::vector<LevelEntry>& entries, const std::string& symbol);

}  // namespace tenon::llvm_backend

#endif  // TENON_CODEGEN_LLVM_EMIT_DISPATCH_H_
