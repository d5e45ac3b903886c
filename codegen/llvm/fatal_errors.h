#ifndef TENON_CODEGEN_LLVM_FATAL_ERRORS_H_
#define TENON_CODEGEN_LLVM_FATAL_ERRORS_H_

namespace tenon {

// LLVM ends the process when it meets code that it cannot compile. After this call, it fails as a
// TENON_CHECK does. The setting is the whole process's, so it is for a host that must go on. Call
// it once.
void TreatLlvmFatalErrorsAsBrokenInvariants();

}  // namespace tenon

#endif  // TENON_CODEGEN_LLVM_FATAL_ERRORS_H_
