#include "tenon/codegen/llvm/machine.h"

#include <string>

#include "absl/strings/str_cat.h"
#include "llvm/MC/MCSubtargetInfo.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Support/TargetSelect.h"
#include "llvm/TargetParser/AArch64TargetParser.h"
#include "llvm/TargetParser/X86TargetParser.h"
#include "tenon/ir/span.h"
#include "tenon/support/diagnostic.h"

namespace tenon::llvm_backend {

absl::StatusOr<std::unique_ptr<llvm::TargetMachine>> CreateMachine(const CpuDescription& cpu) {
  [[maybe_unused]] static const bool initialized = [] {
    LLVMInitializeX86TargetInfo();
    LLVMInitializeX86Target();
    LLVMInitializeX86TargetMC();
    LLVMInitializeX86AsmPrinter();
    LLVMInitializeX86AsmParser();
    LLVMInitializeAArch64TargetInfo();
    LLVMInitializeAArch64Target();
    LLVMInitializeAArch64TargetMC();
    LLVMInitializeAArch64AsmPrinter();
    return true;
  }();
  const bool is_x86 = llvm::X86::parseArchX86(cpu.name, /*Only64Bit=*/true) != llvm::X86::CK_None;
  const std::string name = cpu.name == "aarch64" ? "generic" : cpu.name;
  if (!is_x86 && (cpu.name == "generic" || !llvm::AArch64::parseCpu(name))) {
    return ErrorAt({}, absl::StrCat("unknown CPU '", cpu.name, "'"),
                   "use x86-64-v2, x86-64-v3, x86-64-v4, aarch64, or an LLVM name such as znver3 "
                   "or neoverse-n1");
  }
  const llvm::Triple triple(is_x86 ? "x86_64-unknown-linux-gnu" : "aarch64-unknown-linux-gnu");
  std::string error;
  const llvm::Target* target = llvm::TargetRegistry::lookupTarget(triple, error);
  if (target == nullptr) return BrokenInvariant(error);
  llvm::TargetOptions options;
  options.UseInitArray = true;
  return std::unique_ptr<llvm::TargetMachine>(
      target->createTargetMachine(triple, name, cpu.features, options, llvm::Reloc::PIC_,
                                  llvm::CodeModel::Small, llvm::CodeGenOptLevel::Default));
}

bool HasX86Feature(const llvm::TargetMachine& machine, std::string_view feature) {
  return machine.getTargetTriple().isX86() &&
         machine.getMCSubtargetInfo()->checkFeatures(absl::StrCat("+", feature));
}

}  // namespace tenon::llvm_backend
