#ifndef TENON_DRIVER_LOWER_PROGRAM_H_
#define TENON_DRIVER_LOWER_PROGRAM_H_

#include "absl/status/statusor.h"
#include "tenon/driver/lower.h"
#include "tenon/ir/function.h"
#include "tenon/ir/program.h"

namespace tenon {

// Lowers a function as Lower does, if it is short and has no weights; the result's entry is then
// the lowered function. Any other is cut into kernels, and each distinct one is lowered once, on as
// many threads as there are cores. Kernels that read only constants are left as they are.
//
// With `packs_constants`, a kernel for a CPU may read its constants in a layout of its own. Calls
// of further constant kernels then make those copies.
absl::StatusOr<Program> LowerProgram(const PrimFunc& func, LowerOptions options, CompileLog& log,
                                     bool packs_constants = true);

}  // namespace tenon

#endif  // TENON_DRIVER_LOWER_PROGRAM_H_
