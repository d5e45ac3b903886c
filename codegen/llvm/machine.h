#ifndef TENON_CODEGEN_LLVM_MACHINE_H_
#define TENON_CODEGEN_LLVM_MACHINE_H_

#include <memory>
#include <string_view>

#include "absl/status/statusor.h"
#include "llvm/Target/TargetMachine.h"
#include "tenon/ir/target.h"

namespace tenon::llvm_backend {

absl::StatusOr<std::unique_ptr<llvm::TargetMachine>> CreateMachine(const CpuDescription& cpu);
bool HasX86Feature(const llvm::TargetMachine& machine, std::string_view feature);

}  // namespace tenon::llvm_backend

#endif  // TENON_CODEGEN_LLVM_MACHINE_H_
