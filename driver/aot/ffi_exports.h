#ifndef TENON_DRIVER_AOT_FFI_EXPORTS_H_
#define TENON_DRIVER_AOT_FFI_EXPORTS_H_

#include <string>

#include "tenon/ir/function.h"

namespace tenon {

// C source that exports a built kernel in the convention of apache-tvm-ffi, under its own name, its
// symbol and `main`.
std::string FfiExportsFor(const PrimFunc& func);

}  // namespace tenon

#endif  // TENON_DRIVER_AOT_FFI_EXPORTS_H_
