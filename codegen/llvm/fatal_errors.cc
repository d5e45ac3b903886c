#include "tenon/codegen/llvm/fatal_errors.h"

#include <string>

#include "llvm/Support/ErrorHandling.h"
#include "tenon/support/check.h"

namespace tenon {

void TreatLlvmFatalErrorsAsBrokenInvariants() {
  llvm::install_fatal_error_handler([](void* /*data*/, const char* reason, bool /*is_a_crash*/) {
    FailInvariant(std::string("LLVM: ") + reason);
  });
}

}  // namespace tenon
