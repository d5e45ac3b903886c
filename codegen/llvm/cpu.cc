#include "tenon/codegen/llvm/cpu.h"

#include <unistd.h>

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "llvm/MC/MCSubtargetInfo.h"
#include "llvm/TargetParser/Host.h"
#include "tenon/codegen/llvm/machine.h"
#include "tenon/ir/span.h"
#include "tenon/support/try.h"

namespace tenon {

absl::StatusOr<CpuDescription> DescribeCpu(std::string_view name) {
  CpuDescription cpu;
  if (name.empty() || name == "native") {
    if (const llvm::StringRef host = llvm::sys::getHostCPUName(); host != "generic")
      cpu.name = host;
    std::vector<std::string> features;
    for (const auto& feature : llvm::sys::getHostCPUFeatures()) {
      features.push_back((feature.second ? "+" : "-") + feature.first().str());
    }
    absl::c_sort(features);
    cpu.features = absl::StrJoin(features, ",");
    if (const int64_t bytes = sysconf(_SC_LEVEL1_DCACHE_SIZE); bytes > 0) cpu.l1_bytes = bytes;
    if (const int64_t bytes = sysconf(_SC_LEVEL2_CACHE_SIZE); bytes > 0) cpu.l2_bytes = bytes;
  } else {
    cpu.name = name;
  }
  const std::unique_ptr<llvm::TargetMachine> machine = TENON_TRY(llvm_backend::CreateMachine(cpu));
  if (machine->getTargetTriple().isAArch64()) cpu.vector_registers = 32;
  // The automatic schedule looks for these in `features`, and cannot infer them from a name.
  if (cpu.features.empty()) {
    for (const char* feature : {"amx-int8", "avx2", "avx512bw", "avx512vnni", "avxvnni", "ssse3"}) {
      if (llvm_backend::HasX86Feature(*machine, feature))
        absl::StrAppend(&cpu.features, cpu.features.empty() ? "+" : ",+", feature);
    }
  }
  if (machine->getTargetTriple().isAArch64() &&
      machine->getMCSubtargetInfo()->checkFeatures("+dotprod"))
    cpu.features = "+dotprod";
  if (llvm_backend::HasX86Feature(*machine, "avx")) cpu.vector_bytes = 32;
  if (llvm_backend::HasX86Feature(*machine, "avx512f")) {
    cpu.vector_bytes = 64;
    cpu.vector_registers = 32;
  }
  return cpu;
}

bool IsX86(const CpuDescription& cpu) {
  const auto machine = llvm_backend::CreateMachine(cpu);
  return machine.ok() && (*machine)->getTargetTriple().isX86();
}

absl::Status CheckRunsHere(const CpuDescription& cpu) {
  // Only features that generated code can use count, since a virtual machine often hides others.
  constexpr std::string_view kUsed[] = {"amx-int8", "avx",   "bmi",   "f16c",   "fma",
                                        "gfni",     "lzcnt", "movbe", "popcnt", "sse",
                                        "ssse3",    "tbm",   "xop",   "egpr",   "ndd"};
  const std::unique_ptr<llvm::TargetMachine> machine = TENON_TRY(llvm_backend::CreateMachine(cpu));
  if (!machine->getTargetTriple().isX86())
    return ErrorAt({}, absl::StrCat("code for '", cpu.name, "' cannot run here: this is x86-64"));
  std::vector<std::string> missing;
  for (const auto& feature : llvm::sys::getHostCPUFeatures()) {
    const std::string_view name = feature.first();
    const bool used =
        absl::c_any_of(kUsed, [&](std::string_view prefix) { return name.starts_with(prefix); });
    if (used && !feature.second && llvm_backend::HasX86Feature(*machine, name))
      missing.emplace_back(name);
  }
  if (missing.empty()) return absl::OkStatus();
  absl::c_sort(missing);
  return ErrorAt({}, absl::StrCat("code for '", cpu.name, "' cannot run here: this CPU lacks ",
                                  absl::StrJoin(missing, ", ")));
}

}  // namespace tenon
