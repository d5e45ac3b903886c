#ifndef TENON_CODEGEN_LLVM_SCALAR_LOOPS_H_
#define TENON_CODEGEN_LLVM_SCALAR_LOOPS_H_

#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/Function.h"

namespace tenon::llvm_backend {

// Asks LLVM to unroll each short innermost loop that has no vectors and no calls, as a C compiler
// would. Returns whether there is any such loop, of any length.
bool MarkScalarLoops(const llvm::LoopInfo& loops);

}  // namespace tenon::llvm_backend

#endif  // TENON_CODEGEN_LLVM_SCALAR_LOOPS_H_
