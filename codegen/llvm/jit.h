#ifndef TENON_CODEGEN_LLVM_JIT_H_
#define TENON_CODEGEN_LLVM_JIT_H_

#include <memory>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"

namespace tenon {

// Loads an object file, or an archive of them, into this process and returns the address of
// `symbol`. The code stays loaded for as long as a copy of the pointer lives.
absl::StatusOr<std::shared_ptr<void>> LoadObject(std::string_view object,
                                                 const std::string& symbol);

}  // namespace tenon

#endif  // TENON_CODEGEN_LLVM_JIT_H_
