#ifndef TENON_CODEGEN_LLVM_PIECES_H_
#define TENON_CODEGEN_LLVM_PIECES_H_

#include <string>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "llvm/IR/Module.h"

namespace tenon::llvm_backend {

// The objects that `compile` makes of the module's pieces, on several threads. A small module is
// one piece.
absl::StatusOr<std::vector<std::string>> CompileInPieces(
    llvm::Module& module, absl::FunctionRef<absl::StatusOr<std::string>(llvm::Module&)> compile);

// An `ar` archive of such objects.
std::string ArchiveOf(const std::vector<std::string>& objects);

}  // namespace tenon::llvm_backend

#endif  // TENON_CODEGEN_LLVM_PIECES_H_
