#include "tenon/codegen/llvm/machine.h"

#include <string>

#include "absl/status/status.h"
#include "absl/strings/str_cat.h"
#include "llvm/MC/MCSubtargetInfo.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Support/TargetSelect.h"
#include "llvm/TargetParser/X86TargetParser.h"
#include "tenon/ir/span.h"

namespace tenon::llvm_backend {

absl::StatusOr<std::unique_ptr<llvm::TargetMachine>> CreateMachine(const CpuDescription& cpu) {
  static const bool initialized =
      !llvm::InitializeNativeTarget() && !llvm::InitializeNativeTargetAsmPrinter();
  const llvm::Triple triple("x86_64-unknown-linux-gnu");
  std::string error;
  const llvm::Target* target =
      initialized ? llvm::TargetRegistry::lookupTarget(triple, error) : nullptr;
  if (target == nullptr)
    return absl::InternalError(absl::StrCat("LLVM has no x86-64 back end: ", error));
  if (llvm::X86::parseArchX86(cpu.name, /*Only64Bit=*/true) == llvm::X86::CK_None) {
    return ErrorAt(
        {}, absl::StrCat("unknown CPU '", cpu.name, "'"),
        "use an LLVM name, such as x86-64-v2, x86-64-v3, x86-64-v4, znver3 or skylake-avx512");
  }
  return std::unique_ptr<llvm::TargetMachine>(
      target->createTargetMachine(triple, cpu.name, cpu.features, {}, llvm::Reloc::PIC_,
                                  llvm::CodeModel::Small, llvm::CodeGenOptLevel::Default));
}

bool HasFeature(const llvm::TargetMachine& machine, std::string_view feature) {
  return machine.getMCSubtargetInfo()->checkFeatures(absl::StrCat("+", feature));
}

}  // namespace tenon::llvm_backend
