#include "tenon/codegen/llvm/codegen.h"

#include <algorithm>
#include <memory>
#include <utility>

#include "absl/algorithm/container.h"
#include "absl/container/flat_hash_map.h"
#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/LegacyPassManager.h"
#include "llvm/IR/Verifier.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Support/raw_ostream.h"
#include "tenon/codegen/llvm/appended_tables.h"
#include "tenon/codegen/llvm/avx2.h"
#include "tenon/codegen/llvm/avx512.h"
#include "tenon/codegen/llvm/bit_fields.h"
#include "tenon/codegen/llvm/c_names.h"
#include "tenon/codegen/llvm/cpu.h"
#include "tenon/codegen/llvm/emit_dispatch.h"
#include "tenon/codegen/llvm/emit_dot_product.h"
#include "tenon/codegen/llvm/emit_expr.h"
#include "tenon/codegen/llvm/emit_function.h"
#include "tenon/codegen/llvm/freeze_sums.h"
#include "tenon/codegen/llvm/machine.h"
#include "tenon/codegen/llvm/narrow_lanes.h"
#include "tenon/codegen/llvm/pieces.h"
#include "tenon/codegen/llvm/scalar_loops.h"
#include "tenon/ir/semantics/entry_checks.h"
#include "tenon/support/diagnostic.h"
#include "tenon/support/try.h"

namespace tenon {

namespace {

// Lowering has tiled, vectorized and unrolled. What is left is to put tiles in
// registers and tidy the addresses, which takes a fraction of the time of -O2.
// `adce` drops the accumulators of an edge tile that are never stored.
constexpr std::string_view kPipeline =
    "function(sroa,early-cse<memssa>,simplifycfg,instcombine<no-verify-fixpoint>,loop-mssa(licm),"
    "adce,simplifycfg)";

// For loops without vectors: keeps a scan's last result in a register, and unrolls those that are
// marked. These passes are slow, so they run only on the functions that have such a loop.
constexpr std::string_view kScalarPipeline =
    "loop-load-elim,loop-unroll<O1;no-partial;no-peeling;no-upperbound;full-unroll-max=0>";

// Marks a function that those passes skip. `optnone` only speeds up the back end.
constexpr std::string_view kHostAttribute = "tenon-host";

// LLVM 21's x86 back end can take a vector such as <poison, poison, 0> for all zeros even after
// other lanes have been inserted into it. It scalarizes a masked load into such insertions.
void ZeroPoisonLanes(llvm::Function& function) {
  for (llvm::Instruction& instruction : llvm::instructions(function)) {
    if (!llvm::isa<llvm::InsertElementInst, llvm::CallInst>(instruction)) continue;
    for (llvm::Use& operand : instruction.operands()) {
      auto* lanes = llvm::dyn_cast<llvm::ConstantVector>(operand.get());
      if (lanes == nullptr) continue;
      llvm::Constant* zeroed = llvm::Constant::replaceUndefsWith(
          lanes, llvm::Constant::getNullValue(lanes->getType()->getElementType()));
      // replaceUndefsWith gives a scalar if no lane is defined.
      operand.set(zeroed->getType()->isVectorTy() ? zeroed
                                                  : llvm::Constant::getNullValue(lanes->getType()));
    }
  }
}

void Optimize(llvm::Module& module, llvm::TargetMachine& machine) {
  llvm::LoopAnalysisManager loops;
  llvm::FunctionAnalysisManager functions;
  llvm::CGSCCAnalysisManager components;
  llvm::ModuleAnalysisManager modules;
  llvm::PassInstrumentationCallbacks callbacks;
  callbacks.registerShouldRunOptionalPassCallback(
      [](llvm::StringRef /*pass*/, const llvm::Any& unit) {
        const auto* function = llvm::any_cast<const llvm::Function*>(&unit);
        return function == nullptr || !(*function)->hasFnAttribute(kHostAttribute);
      });
  llvm::PassBuilder builder(&machine, {}, std::nullopt, &callbacks);
  builder.registerModuleAnalyses(modules);
  builder.registerCGSCCAnalyses(components);
  builder.registerFunctionAnalyses(functions);
  builder.registerLoopAnalyses(loops);
  builder.crossRegisterProxies(loops, functions, components, modules);
  llvm::ModulePassManager passes;
  llvm::cantFail(builder.parsePassPipeline(passes, kPipeline));
  passes.run(module, modules);
  llvm::FunctionPassManager scalar_passes;
  llvm::cantFail(builder.parsePassPipeline(scalar_passes, kScalarPipeline));
  for (llvm::Function& function : module) {
    if (function.isDeclaration()) continue;
    if (llvm_backend::MarkScalarLoops(functions.getResult<llvm::LoopAnalysis>(function)))
      scalar_passes.run(function, functions);
    const llvm::StringRef vector_bits =
        function.getFnAttribute("prefer-vector-width").getValueAsString();
    llvm_backend::AddPairsBeforeWidening(function);
    llvm_backend::NarrowLanes(function);
    llvm_backend::WidenBitFields(function);
    if (vector_bits == "256") llvm_backend::PostponeSwaps(function);
    vector_bits == "512" ? llvm_backend::UseAvx512(function)
                         : llvm_backend::ShortenMaskedAccesses(function);
    llvm_backend::FreezeLongSums(function, functions.getResult<llvm::LoopAnalysis>(function));

    ZeroPoisonLanes(function);
  }
}

absl::StatusOr<llvm::Function*> EmitVariant(const LlvmVariant& variant, const LlvmOptions& options,
                                            const std::string& symbol,
                                            llvm_backend::AppendedTables* appended,
                                            llvm::Module& module) {
  const std::unique_ptr<llvm::TargetMachine> machine =
      TENON_TRY(llvm_backend::CreateMachine(variant.cpu));
  const auto has = [&](std::string_view x86_feature) {
    return machine->getTargetTriple().isAArch64() ||
           llvm_backend::HasX86Feature(*machine, x86_feature);
  };
  const bool has_avx512 = llvm_backend::HasX86Feature(*machine, "avx512f");
  // A description may ask for wider vectors than its processor has instructions for.
  const int vector_bytes = std::min(variant.cpu.vector_bytes, has_avx512 ? 64 : 32);
  const size_t earlier = module.size();
  llvm_backend::KernelState state{
      options.strict_fp,
      {has("f16c"), has("fma"), has_avx512 && vector_bytes == 64,
       llvm_backend::HasX86Feature(*machine, "avx2"),
       llvm_backend::HasX86Feature(*machine, "avx512vbmi") && vector_bytes == 64},
      ByteProducts::Of(variant.cpu)};
  absl::flat_hash_map<std::string, llvm::Function*> callees;
  for (const auto& [func, shaders] : variant.callees) {
    state.shaders = shaders;
    callees[func.name] =
        llvm_backend::EmitCallee(func, TENON_TRY(EntryChecks(func)), state, module);
  }
  state.shaders = options.shaders;
  state.callees = std::move(callees);
  state.appended = variant.checks ? appended : nullptr;
  llvm::Function* entry = llvm_backend::EmitKernel(
      variant.func, variant.checks ? variant.checks : TENON_TRY(EntryChecks(variant.func)), symbol,
      state, module);
  if (variant.checks) {
    // A host is one long row of calls, which is slow to optimize and gains nothing by it.
    entry->addFnAttr(kHostAttribute);
    entry->addFnAttr(llvm::Attribute::OptimizeNone);
    entry->addFnAttr(llvm::Attribute::NoInline);
  }
  for (llvm::Function& function : llvm::drop_begin(module, earlier)) {
    // Every variant calls the same helpers, so those get no variant's instructions.
    if (function.isDeclaration() || function.getName().starts_with("tenon.helper")) continue;
    function.addFnAttr("target-cpu", machine->getTargetCPU());
    function.addFnAttr("target-features", machine->getTargetFeatureString());
    function.addFnAttr("prefer-vector-width", absl::StrCat(vector_bytes * 8));
  }
  return entry;
}

// An entry that asks the CPU what it has, and goes on to the best variant.
absl::StatusOr<llvm::Function*> EmitChoiceOfVariants(std::vector<LlvmVariant>& variants,
                                                     const LlvmOptions& options,
                                                     llvm_backend::AppendedTables* appended,
                                                     llvm::Module& module) {
  // Sorting the levels by name puts the oldest first.
  absl::c_sort(variants, [](const auto& a, const auto& b) { return a.cpu.name < b.cpu.name; });
  std::vector<llvm_backend::CpuEntry> entries;
  for (const LlvmVariant& variant : variants) {
    const std::string& name = variant.cpu.name;
    const bool is_level =
        llvm_backend::IsLevel(name) &&
        (variant.cpu.features.empty() || variant.cpu.features == DescribeCpu(name)->features);
    if (variants.size() > 1 && !is_level)
      return ErrorAt({}, absl::StrCat("'", name, "' cannot be one of several CPUs"),
                     "choose them from x86-64, x86-64-v2, x86-64-v3 and x86-64-v4");
    // A level's variant is known by its last part, as in `kernel.v4`.
    const std::string symbol = absl::StrCat(options.symbol, ".", name.substr(name.rfind('-') + 1));
    entries.push_back(
        {name, llvm_backend::CpuNeeds::Of(*TENON_TRY(llvm_backend::CreateMachine(variant.cpu))),
         TENON_TRY(EmitVariant(variant, options, symbol, appended, module))});
    entries.back().entry->setLinkage(llvm::GlobalValue::InternalLinkage);
  }
  return llvm_backend::EmitDispatch(entries, options.symbol);
}

absl::StatusOr<std::string> Finish(llvm::Module& module, llvm::TargetMachine& machine,
                                   LlvmOutput output) {
  llvm::SmallString<0> text;
  llvm::raw_svector_ostream stream(text);
  Optimize(module, machine);
  if (output == LlvmOutput::kIr) {
    module.print(stream, nullptr);
  } else {
    llvm::legacy::PassManager passes;
    const auto kind = output == LlvmOutput::kObject ? llvm::CodeGenFileType::ObjectFile
                                                    : llvm::CodeGenFileType::AssemblyFile;
    if (machine.addPassesToEmitFile(passes, stream, nullptr, kind))
      return BrokenInvariant("LLVM cannot emit code");
    passes.run(module);
  }
  return std::string(text);
}

// One file, or with `in_pieces` any number of objects.
absl::StatusOr<std::vector<std::string>> GenerateFiles(std::vector<LlvmVariant> variants,
                                                       const LlvmOptions& options,
                                                       LlvmOutput output, bool in_pieces) {
  // An object may be taken to any machine, so all but its variants is code that every x86-64 CPU
  // runs.
  const bool chooses =
      variants.size() > 1 ||
      (output == LlvmOutput::kObject &&
       !llvm_backend::CpuNeeds::Of(*TENON_TRY(llvm_backend::CreateMachine(variants[0].cpu)))
            .empty());
  const CpuDescription cpu = chooses ? CpuDescription() : variants[0].cpu;
  const std::unique_ptr<llvm::TargetMachine> machine = TENON_TRY(llvm_backend::CreateMachine(cpu));
  llvm::LLVMContext context;
  context.setDiscardValueNames(output != LlvmOutput::kIr);
  llvm::Module module(options.symbol, context);
  module.setTargetTriple(machine->getTargetTriple());
  module.setDataLayout(machine->createDataLayout());
  llvm_backend::AppendedTables weights;
  llvm_backend::AppendedTables* const appended =
      output != LlvmOutput::kArchive ? &weights : nullptr;
  llvm::Function* kernel =
      TENON_TRY(chooses ? EmitChoiceOfVariants(variants, options, appended, module)
                        : EmitVariant(variants[0], options, options.symbol, appended, module));
  if (!options.packed_symbol.empty()) llvm_backend::EmitPackedEntry(kernel, options.packed_symbol);
  for (llvm::Function& function : module) {
    if (!function.isDeclaration()) function.setDoesNotThrow();
  }

  std::string faults;
  if (llvm::raw_string_ostream stream(faults); llvm::verifyModule(module, &stream))
    return BrokenInvariant(absl::StrCat("invalid LLVM IR: ", faults));
  std::vector<std::string> files;
  if (in_pieces) {
    files = TENON_TRY(llvm_backend::CompileInPieces(
        module, [&](llvm::Module& piece) -> absl::StatusOr<std::string> {
          return Finish(piece, *TENON_TRY(llvm_backend::CreateMachine(cpu)), LlvmOutput::kObject);
        }));
  } else {
    files.push_back(TENON_TRY(Finish(module, *machine, output)));
  }
  if (output == LlvmOutput::kObject) {
    for (std::string& object : files) weights.AppendTo(object);
  }
  return files;
}

}  // namespace

absl::StatusOr<std::string> GenerateLlvm(std::vector<LlvmVariant> variants,
                                         const LlvmOptions& options, LlvmOutput output) {
  const bool is_archive = output == LlvmOutput::kArchive;
  std::vector<std::string> files =
      TENON_TRY(GenerateFiles(std::move(variants), options, output, is_archive));
  return is_archive ? llvm_backend::ArchiveOf(files) : std::move(files[0]);
}

absl::StatusOr<std::vector<std::string>> GenerateObjects(std::vector<LlvmVariant> variants,
                                                         const LlvmOptions& options) {
  return GenerateFiles(std::move(variants), options, LlvmOutput::kObject, /*in_pieces=*/true);
}

std::string CSymbolFor(std::string_view name) {
  std::string symbol;
  for (const char c : name) {
    absl::ascii_isalnum(c) || c == '_' ? symbol.push_back(c)
                                       : absl::StrAppend(&symbol, "_", absl::Hex(c & 0xFF));
  }
  return llvm_backend::IsTakenInC(symbol) ? "tenon_" + symbol : symbol;
}

}  // namespace tenon
