#ifndef TENON_CODEGEN_LLVM_C_NAMES_H_
#define TENON_CODEGEN_LLVM_C_NAMES_H_

#include <string>

namespace tenon::llvm_backend {

// Whether a global function of this name could clash with something in a program that calls a
// kernel:
//
// - It is no identifier, or a word of C or C++.
// - The languages reserve it, as they do every name that starts with an underscore.
// - The C library or the maths library exports it.
// - A generated header declares it, or includes a header that does.
//
// Requires: just ASCII letters, digits and underscores.
bool IsTakenInC(const std::string& name);

}  // namespace tenon::llvm_backend

#endif  // TENON_CODEGEN_LLVM_C_NAMES_H_
