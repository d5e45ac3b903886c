#ifndef TENON_IR_INTERPRETER_INTERPRETER_H_
#define TENON_IR_INTERPRETER_INTERPRETER_H_

#include <cstdint>
#include <span>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/status/status.h"
#include "tenon/ir/function.h"
#include "tenon/ir/interpreter/rounding_error.h"
#include "tenon/ir/semantics/argument.h"

namespace tenon {

// For each argument, and by byte offset from its first element: how far a
// compiled kernel's float may lie from the interpreter's. Absent means exact.
using Tolerances = std::vector<absl::flat_hash_map<int64_t, double>>;

// Runs a function at any stage of compilation, and so defines what it means.
// Every loop runs in order, except that the threads of a workgroup advance together,
// statement by statement. An access out of bounds, or a read of a temporary that was never written,
// is an error.
//
// Requires: a well-formed function.
absl::Status Interpret(const PrimFunc& func, std::span<const Argument> arguments,
                       FloatRules rules = {}, Tolerances* tolerances = nullptr);

}  // namespace tenon

#endif  // TENON_IR_INTERPRETER_INTERPRETER_H_
