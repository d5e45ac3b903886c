#ifndef TENON_CODEGEN_LLVM_CPU_H_
#define TENON_CODEGEN_LLVM_CPU_H_

#include <string_view>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "tenon/ir/target.h"

namespace tenon {

// This machine's processor, or with a `name` the one that LLVM calls so, such as
// "x86-64-v3", "skylake-avx512", "aarch64" or "neoverse-n1". Leaves `threads` at 1.
absl::StatusOr<CpuDescription> DescribeCpu(std::string_view name = "");

bool IsX86(const CpuDescription& cpu);

// Refuses a processor that has an instruction set which this machine lacks.
absl::Status CheckRunsHere(const CpuDescription& cpu);

}  // namespace tenon

#endif  // TENON_CODEGEN_LLVM_CPU_H_
