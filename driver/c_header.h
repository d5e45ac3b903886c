#ifndef TENON_DRIVER_C_HEADER_H_
#define TENON_DRIVER_C_HEADER_H_

#include <string>

#include "tenon/ir/function.h"

namespace tenon {

// A header that declares the function's entry point, and needs no other from Tenon or DLPack.
std::string CHeaderFor(const PrimFunc& func);

}  // namespace tenon

#endif  // TENON_DRIVER_C_HEADER_H_
