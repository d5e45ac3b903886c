#ifndef TENON_DRIVER_FOLD_CONSTANTS_H_
#define TENON_DRIVER_FOLD_CONSTANTS_H_

#include <vector>

#include "absl/status/statusor.h"
#include "tenon/ir/function.h"
#include "tenon/ir/program.h"

namespace tenon {

// What the constant kernels make for the other calls, in the order that those read it.
std::vector<Buffer> FoldedTensorsOf(const Program& program);

// A constant kernel as lowered code for any x86-64 CPU.
absl::StatusOr<PrimFunc> LowerForFolding(const Program::Kernel& kernel, bool strict_fp);

// Runs a program's constant kernels, and gives the program without them. What they wrote is among
// its constants, if a call still reads it. They run as code for any x86-64 CPU, so that the result
// does not depend on the machine that compiles.
absl::StatusOr<Program> FoldConstants(Program program, bool strict_fp);

}  // namespace tenon

#endif  // TENON_DRIVER_FOLD_CONSTANTS_H_
