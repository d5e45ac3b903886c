#ifndef TENON_IR_SEMANTICS_C_FUNCTIONS_H_
#define TENON_IR_SEMANTICS_C_FUNCTIONS_H_

#include <cstddef>
#include <span>
#include <string>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "tenon/ir/data_type.h"
#include "tenon/ir/scalar.h"
#include "tenon/ir/span.h"

namespace tenon {

// The C functions that T.call_extern reaches in this process: those of the program itself, and of
// the libraries that it has loaded.

inline constexpr size_t kMaxCIntegers = 16;  // Pointers count too.
inline constexpr size_t kMaxCFloats = 8;

// Makes a shared library's functions available, for the rest of the process.
absl::Status LoadCLibrary(const std::string& path);

// The error is at `span`.
absl::StatusOr<void*> FindCFunction(const std::string& name, const Span& span);

// A pointer is a Scalar of type handle. Requires: arguments within the limits, each of 32 or 64
// bits.
Scalar CallCFunction(void* function, std::span<const Scalar> arguments, DataType result);

}  // namespace tenon

#endif  // TENON_IR_SEMANTICS_C_FUNCTIONS_H_
