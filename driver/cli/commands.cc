#include "tenon/driver/cli/commands.h"

#include <cstddef>
#include <cstdint>
#include <string_view>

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
#include "tenon/driver/cli/options.h"
#include "tenon/driver/cli/overwrites.h"
#include "tenon/driver/cli/run_command.h"
#include "tenon/driver/cli/targets.h"
#include "tenon/driver/cli/tune_command.h"
#include "tenon/driver/compile.h"
#include "tenon/driver/explain.h"
#include "tenon/driver/lower.h"
#include "tenon/driver/read_script.h"
#include "tenon/ir/attributes.h"
#include "tenon/ir/function.h"
#include "tenon/ir/script/parser.h"
#include "tenon/ir/script/printer.h"
#include "tenon/ir/semantics/entry_checks.h"
#include "tenon/ir/span.h"
#include "tenon/support/diagnostic.h"
#include "tenon/support/files.h"
#include "tenon/support/try.h"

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
               : Lower(func, lowering, log).status();
  }
  // Unless a flag chooses, a function that names its target is also verified for that.
  Findings findings;
  if (options.target.empty() && func.target) findings.Add(VerifyMemory(func));
  if (!CheckHostSupport(func).ok())
    lowering.passes = {"widen_indices", "lower_match_buffers", "privatize_temporaries", "verify"};
  findings.Add(Lower(func, lowering, log).status());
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
                   CompileLog& log, std::ostream& err) {
  LowerOptions lowering = machine.lowering;
  lowering.after_pass = [&](std::string_view pass, const PrimFunc& result) {
    if (absl::c_linear_search(options.print_after, pass))
      err << "# After " << pass << "\n" << ToScript(result) << "\n";
  };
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
  const PrimFunc lowered = TENON_TRY(Lower(func, lowering, log));
  return options.emit == "schedule" ? log.schedule : ToScript(lowered);
}

Output Build(const PrimFunc& func, const Options& options, const Machine& machine, CompileLog& log,
             std::ostream& err) {
  const bool is_library = options.output.ends_with(".so");
  if (is_library && !IsX86(machine.lowering.cpu))
    return UsageError("a .so can be built only for x86-64",
                      "build a .o, and link it with a cross compiler");
  OutputFile code{options.output,
                  TENON_TRY(CompileAheadOfTime(func, ForEachCpu(machine.lowering, machine),
                                               LlvmOutput::kObject, &log)),
                  is_library};
  if (is_library)
    code.bytes = TENON_TRY(
        LinkSharedLibrary(func, code.bytes, machine.lowering.gpu.has_value(), options.libraries));
  TENON_TRY(WriteFiles({code, {HeaderPathFor(options.output), CHeaderFor(func)}}));
  if (SymbolOf(func) != (options.symbol.empty() ? func.name : options.symbol))
    err << "note: in C, '" << func.name << "' is called '" << SymbolOf(func) << "'\n";
  return "";
}

Output Execute(const Options& options, CompileLog& log, std::ostream& err) {
  if (options.command == Command::kHelp) return HelpText();
  if (options.command == Command::kVersion) return absl::StrCat("tenon ", kVersion, "\n");
  if (options.command == Command::kDevices) return DescribeMachine(err);
  const Machine machine =
      TENON_TRY(log.times.Measure("set_up", [&] { return SetUpMachine(options, err); }));
  const std::string text = TENON_TRY(ReadFile(options.file, kMaxScriptBytes));
  Module module = TENON_TRY(log.times.Measure("parse", [&] {
    return (options.command == Command::kPrint ? ReadScriptAsWritten : ReadScript)(
        text, options.file, options.definitions, options.function);
  }));
  for (const std::string& note : module.notes) err << note << "\n";
  const bool takes_all = options.command == Command::kPrint || options.command == Command::kCheck;
  if (!takes_all) module.functions = {TENON_TRY(SelectFunction(module))};
  if (!takes_all && !options.symbol.empty()) SetGlobalSymbol(module.functions[0], options.symbol);
  switch (options.command) {
    case Command::kPrint:
      return ToScript(module);
    case Command::kCheck:
      return Check(module, options, machine.lowering, log);
    case Command::kLower:
      return ShowLowered(module.functions[0], options, machine, log, err);
    case Command::kTune:
      return TuneKernel(module.functions[0], options, machine, err);
    case Command::kBuild:
      return Build(module.functions[0], options, machine, log, err);
    default:
      return RunKernel(module.functions[0], options, machine, log);
  }
}

std::string ExplanationText(const CompileLog& log) {
  std::string text = FormatExplanation(log.stages) + "passes, in ms:\n";
  for (const auto& [pass, milliseconds] : log.pass_times.milliseconds())
    absl::StrAppendFormat(&text, "  %8.2f %s\n", milliseconds, pass);
  return text;
}

absl::Status Run(const std::vector<std::string>& words, std::ostream& out, std::ostream& err) {
  const Options options = TENON_TRY(ParseOptions(words));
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
