#ifndef TENON_CODEGEN_LLVM_PIECES_H_
#define TENON_CODEGEN_LLVM_PIECES_H_

#include <string>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "llvm/IR/Module.h"

namespace tenon::llvm_backend {

// An `ar` archive of the objects that `compile` makes of the module's pieces, on several threads. A
// small module is one piece.
absl::StatusOr<std::string> CompileInPieces(
    llvm::Module& module, absl::FunctionRef<absl::StatusOr<std::string>(llvm::Module&)> compile);

}  // namespace tenon::llvm_backend

#endif  // TENON_CODEGEN_LLVM_PIECES_H_
