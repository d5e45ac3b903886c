#include "tenon/driver/cli/commands.h"

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <utility>

#include "absl/algorithm/container.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "tenon/analysis/verify/host_support.h"
#include "tenon/analysis/verify_memory.h"
#include "tenon/codegen/llvm/codegen.h"
#include "tenon/codegen/llvm/cpu.h"
#include "tenon/codegen/spirv/validate.h"
#include "tenon/driver/aot/c_header.h"
#include "tenon/driver/aot/link.h"
#include "tenon/driver/cli/model_file.h"
#include "tenon/driver/cli/options.h"
#include "tenon/driver/cli/overwrites.h"
#include "tenon/driver/cli/progress.h"
#include "tenon/driver/cli/run_command.h"
#include "tenon/driver/cli/source.h"
#include "tenon/driver/cli/targets.h"
#include "tenon/driver/cli/tune_command.h"
#include "tenon/driver/compile.h"
#include "tenon/driver/explain.h"
#include "tenon/driver/generate.h"
#include "tenon/driver/lower.h"
#include "tenon/driver/lower_program.h"
#include "tenon/ir/attributes.h"
#include "tenon/ir/function.h"
#include "tenon/ir/program.h"
#include "tenon/ir/script/printer.h"
#include "tenon/ir/semantics/entry_checks.h"
#include "tenon/ir/span.h"
#include "tenon/support/diagnostic.h"
#include "tenon/support/files.h"
#include "tenon/support/try.h"
#include "tenon/transforms/program/host.h"

namespace tenon::cli {
namespace {

// CHANGELOG.md has a section for it.
constexpr std::string_view kVersion = "0.2.0";

// Each command returns what goes to standard output.
using Output = absl::StatusOr<std::string>;

absl::Status CheckLowering(const PrimFunc& func, const Options& options, LowerOptions lowering,
                           CompileLog& log) {
  if (lowering.gpu) {
    // What cannot run cannot be generated either, and the caller reports that.
    return CheckHostSupport(func).ok() && EntryChecks(func).ok()
               ? CompileToSpirv(func, lowering, &log).status()
               : LowerProgram(func, lowering, log).status();
  }
  // Unless a flag chooses, a function that names its target is also verified for that.
  Findings findings;
  if (options.target.empty() && func.target) findings.Add(VerifyMemory(func));
  if (!CheckHostSupport(func).ok())
    lowering.passes = {"widen_indices", "lower_match_buffers", "privatize_temporaries", "verify"};
  findings.Add(LowerProgram(func, lowering, log).status());
  return findings.status();
}

Output Check(const Module& module, const Options& options, const LowerOptions& lowering,
             CompileLog& log) {
  Findings findings;
  std::string passed;
  for (const PrimFunc& func : module.functions) {
    findings.Add(CheckHostSupport(func));
    findings.Add(EntryChecks(func).status());
    findings.Add(CheckLowering(func, options, lowering, log));
    absl::StrAppend(&passed, func.name, ": ok\n");
  }
  TENON_TRY(findings.status());
  return passed;
}

std::vector<LowerOptions> ForEachCpu(const LowerOptions& lowering, const Machine& machine) {
  std::vector<LowerOptions> variants(machine.cpus.size(), lowering);
  for (size_t i = 0; i < variants.size(); ++i) variants[i].cpu = machine.cpus[i];
  return variants;
}

Output ShowLowered(const PrimFunc& func, const Options& options, const Machine& machine,
                   LowerOptions lowering, CompileLog& log, std::ostream& err) {
  if (!options.print_after.empty()) {
    lowering.after_pass = [&](std::string_view pass, const PrimFunc& result) {
      if (absl::c_linear_search(options.print_after, pass))
        err << "# After " << pass << "\n" << ToScript(result) << "\n";
    };
  }
  if (options.emit == "llvm" || options.emit == "asm") {
    return CompileAheadOfTime(func, ForEachCpu(lowering, machine),
                              options.emit == "llvm" ? LlvmOutput::kIr : LlvmOutput::kAssembly,
                              &log);
  }
  if (options.emit.starts_with("spirv")) {
    const std::vector<uint32_t> words = TENON_TRY(CompileToSpirv(func, lowering, &log));
    return options.emit == "spirv" ? std::string(reinterpret_cast<const char*>(words.data()),
                                                 words.size() * sizeof(uint32_t))
                                   : DisassembleSpirv(words);
  }
  const Program lowered = TENON_TRY(LowerProgram(func, lowering, log));
  if (options.emit == "schedule") return log.schedule;
  return lowered.kernels.empty() ? ToScript(lowered.entry) : ToScript(AsModule(lowered));
}

Output Build(const PrimFunc& func, const Options& options, const Machine& machine,
             const LowerOptions& lowering, CompileLog& log) {
  const bool is_library = options.output.ends_with(".so");
  if (is_library && !IsX86(machine.lowering.cpu))
    return UsageError("a .so can be built only for x86-64",
                      "build a .o, and link it with a cross compiler");
  const std::vector<LowerOptions> variants = ForEachCpu(lowering, machine);
  std::string code = TENON_TRY(
      is_library
          ? LinkSharedLibrary(func,
                              TENON_TRY(GenerateObjects(
                                  func, variants,
                                  {lowering.strict_fp, SymbolOf(func), PackedSymbolOf(func)}, log)),
                              lowering.gpu.has_value(), options.libraries)
          : CompileAheadOfTime(func, variants, LlvmOutput::kObject, &log));
  // A list in braces would copy the code, and with it a model's weights.
  std::vector<OutputFile> files;
  files.push_back({options.output, std::move(code), is_library});
  files.push_back({HeaderPathFor(options.output), CHeaderFor(func)});
  TENON_TRY(WriteFiles(files));
  if (SymbolOf(func) != (options.symbol.empty() ? func.name : options.symbol))
    log.notes.push_back({Diagnostic::kNote,
                         absl::StrCat("in C, '", func.name, "' is called '", SymbolOf(func), "'")});
  return "";
}

Output Execute(Options& options, CompileLog& log, std::ostream& err) {
  if (options.command == Command::kHelp) return HelpText();
  if (options.command == Command::kVersion) return absl::StrCat("tenon ", kVersion, "\n");
  if (options.command == Command::kDevices) return DescribeMachine(err);
  const Machine machine =
      TENON_TRY(log.times.Measure("set_up", [&] { return SetUpMachine(options, err); }));
  if (options.command == Command::kPrint && IsModel(options)) return SummarizeModelFile(options);
  std::ostream* const terminal = IsTerminal(err) && options.print_after.empty() ? &err : nullptr;
  auto [module, inputs] = TENON_TRY([&] {
    const Progress progress(terminal, log);
    return ReadSource(options, log);
  }());
  for (const std::string& note : module.notes) err << note << "\n";
  if (options.command == Command::kPrint) return ToScript(module);
  if (options.command == Command::kCheck)
    return Check(module, options, Progress(terminal, log).Watching(machine.lowering), log);

  PrimFunc& func = module.functions[0];
  if (!options.symbol.empty()) SetGlobalSymbol(func, options.symbol);
  switch (options.command) {
    case Command::kLower:
      return ShowLowered(func, options, machine, Progress(terminal, log).Watching(machine.lowering),
                         log, err);
    case Command::kBuild:
      return Build(func, options, machine, Progress(terminal, log).Watching(machine.lowering), log);
    case Command::kTune:
      return TuneKernel(func, TENON_TRY(PrepareCall(func, options, std::move(inputs))), options,
                        machine, err);
    default:
      return RunKernel(func, std::move(inputs), options, machine, log, terminal);
  }
}

std::string ExplanationText(const CompileLog& log) {
  std::string text = FormatExplanation(log.stages) + "passes, in ms:\n";
  for (const auto& [pass, milliseconds] : log.pass_times.milliseconds())
    absl::StrAppendFormat(&text, "  %8.2f %s\n", milliseconds, pass);
  return text;
}

absl::Status Run(const std::vector<std::string>& words, std::ostream& out, std::ostream& err) {
  Options options = TENON_TRY(ParseOptions(words));
  TENON_TRY(CheckOverwrites(options));
  CompileLog log;
  const std::string text = TENON_TRY(Execute(options, log, err));
  for (const Diagnostic& note : log.notes) err << note.Format() << "\n";
  if (options.explain) err << ExplanationText(log);
  if (options.verify) err << "note: the results agree with the interpreter's\n";
  if (options.command != Command::kBuild && !options.output.empty())
    return WriteFiles({{options.output, text}});
  return out << text << std::flush ? absl::OkStatus()
                                   : ErrorAt({}, "cannot write to standard output");
}

}  // namespace

int RunCommandLine(const std::vector<std::string>& words, std::ostream& out, std::ostream& err) {
  const absl::Status status = Run(words, out, err);
  if (status.ok()) return 0;
  const Diagnostic first = DiagnosticsOf(status).front();
  // Generated code words its own failures, with their places.
  const bool has_place = !first.place.file.empty() || first.kind == Diagnostic::kFailedCall;
  err << (has_place ? "" : "tenon: ") << status.message() << "\n";
  if (absl::IsInvalidArgument(status) || absl::IsFailedPrecondition(status)) return 1;
  return absl::IsNotFound(status) ? 2 : 3;
}

}  // namespace tenon::cli
