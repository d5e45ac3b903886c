#include "tenon/driver/cli/options.h"

#include <cstddef>
#include <filesystem>
#include <iterator>
#include <system_error>
#include <utility>

#include "absl/algorithm/container.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "tenon/driver/lower.h"
#include "tenon/ir/expr.h"
#include "tenon/support/diagnostic.h"
#include "tenon/support/try.h"

namespace tenon::cli {
namespace {

constexpr int kMaxThreads = 4096;

struct CommandInfo {
  std::string_view name;
  Command command;
  std::string_view help;
};

constexpr CommandInfo kCommands[] = {
    {"print", Command::kPrint, "Print a script, or a model's inputs, outputs and operators."},
    {"check", Command::kCheck, "Run every verifier, and report all findings."},
    {"lower", Command::kLower,
     "Show the schedule, the lowered script, LLVM IR, assembly or SPIR-V."},
    {"run", Command::kRun, "Compile and run."},
    {"bench", Command::kBench, "Time the compilation and the kernel."},
    {"tune", Command::kTune, "Search for a faster schedule, and print it."},
    {"build", Command::kBuild, "Write a .o or a .so, and its C header."},
    {"devices", Command::kDevices,
     "List the CPU's features and the Vulkan devices. Takes no FILE."},
};

std::pair<std::string, std::string> SplitPair(std::string_view text) {
  return absl::StrSplit(text, absl::MaxSplits('=', 1));
}

template <auto kMember>
absl::Status AddPair(Options& options, std::string_view text) {
  (options.*kMember).insert(SplitPair(text));
  return absl::OkStatus();
}

absl::Status CheckChoice(std::string_view flag, std::string_view value,
                         const std::vector<std::string_view>& choices) {
  if (absl::c_linear_search(choices, value)) return absl::OkStatus();
  return UsageError(absl::StrCat(flag, " does not take '", value, "'"),
                    absl::StrCat("choose from: ", absl::StrJoin(choices, ", ")));
}

absl::Status AddPasses(std::vector<std::string>& passes, std::string_view flag,
                       std::string_view list) {
  for (const std::string_view name : absl::StrSplit(list, ',')) {
    TENON_TRY(CheckChoice(flag, name, LoweringPasses()));
    passes.emplace_back(name);
  }
  return absl::OkStatus();
}

template <auto kMember>
absl::Status SetText(Options& options, std::string_view value) {
  options.*kMember = value;
  return absl::OkStatus();
}

template <auto kMember>
absl::Status SetTrue(Options& options, std::string_view /*value*/) {
  options.*kMember = true;
  return absl::OkStatus();
}

struct Flag {
  std::string_view name;
  std::string_view value;     // Empty for a switch.
  std::string_view commands;  // Those that take it, or empty for all.
  std::string_view help;
  absl::Status (*apply)(Options&, std::string_view);
};

constexpr Flag kFlags[] = {
    {"-D", "NAME=VALUE", "", "Set a script's constant, or fix a model's named dimension.",
     [](Options& o, std::string_view v) {
       const auto pair = SplitPair(v);
       // As with a C compiler, a later -D wins.
       o.definitions[pair.first] = pair.second;
       return CheckPairs("-D", {pair});
     }},
    {"--func", "NAME", "", "The function, if there are several and none is main.",
     SetText<&Options::function>},
    {"--target", "cpu|vulkan|interp", "",
     "Native code (the default), the best GPU, or the interpreter.",
     [](Options& o, std::string_view v) {
       o.target = v;
       return CheckChoice("--target", v, {"cpu", "vulkan", "interp"});
     }},
    {"--cpu", "NAME[,NAME]", "",
     "Compile for a CPU such as x86-64-v3 or aarch64, or several levels.",
     [](Options& o, std::string_view v) {
       o.cpus = absl::StrSplit(v, ',');
       return absl::c_linear_search(o.cpus, "") ? UsageError("--cpu has an empty name")
                                                : absl::OkStatus();
     }},
    {"--symbol", "NAME", "", "What C calls the function. Default: its own name.",
     SetText<&Options::symbol>},
    {"--gpu", "PROFILE", "", "Compile for Vulkan on portable, nvidia, or a file from `devices`.",
     SetText<&Options::gpu>},
    {"--schedule", "auto|none|FILE", "",
     "Schedule automatically (the default), not at all, or by a file's steps.",
     SetText<&Options::schedule>},
    {"--typical", "NAME=N", "", "Schedule for a symbolic size's usual value. Repeatable.",
     [](Options& o, std::string_view v) {
       const auto [name, text] = SplitPair(v);
       int64_t& size = o.typical_sizes[name];
       return absl::SimpleAtoi(text, &size) && size >= 1 && size <= kMaxSize
                  ? absl::OkStatus()
                  : UsageError("--typical takes a size's name and a number from 1 to 2^40");
     }},
    {"--unchecked", "", "", "Leave out the run-time checks of indices.",
     SetTrue<&Options::unchecked>},
    {"--verify-each", "", "", "Check the compiler's own work after every pass.",
     SetTrue<&Options::verify_each>},
    {"--threads", "N", "", "Default: what the affinity mask and the cgroup allow.",
     [](Options& o, std::string_view v) {
       if (absl::SimpleAtoi(v, &o.threads) && o.threads >= 1 && o.threads <= kMaxThreads)
         return absl::OkStatus();
       return UsageError(absl::StrCat("--threads takes a number from 1 to ", kMaxThreads));
     }},
    {"--strict-fp", "", "", "Never fuse, reorder or replace float operations.",
     SetTrue<&Options::strict_fp>},
    {"--const", "NAME=FILE.npy", "check, lower, run, bench, tune, build",
     "Make an argument a constant, such as a weight. Repeatable.", AddPair<&Options::constants>},
    {"--state", "OUTPUT=INPUT", "check, lower, run, bench, tune, build",
     "Have a model update an input in place. A * matches any text. Repeatable.",
     AddPair<&Options::state>},
    {"--explain", "", "lower, run, bench, build",
     "Say how each stage was scheduled and why, and time each pass.", SetTrue<&Options::explain>},
    {"--link", "LIBRARY", "run, bench, tune, build",
     "A library with C functions for T.call_extern. Repeatable.",
     [](Options& o, std::string_view v) {
       // The loader would search its own folders for a bare name.
       std::error_code unused;
       o.libraries.push_back(std::filesystem::exists(v, unused)
                                 ? std::filesystem::absolute(v, unused).string()
                                 : std::string(v));
       return absl::OkStatus();
     }},
    {"--in", "NAME=FILE.npy|SCALAR", "run, bench, tune", "An argument or a size. Repeatable.",
     AddPair<&Options::inputs>},
    {"--random", "SEED", "run, bench, tune", "Make up the inputs and sizes not given.",
     [](Options& o, std::string_view v) {
       return absl::SimpleAtoi(v, &o.seed.emplace())
                  ? absl::OkStatus()
                  : UsageError("--random takes a whole number as its seed");
     }},
    {"--built", "FILE.o", "run, bench", "Use what `build` made of FILE, and do not compile.",
     SetText<&Options::built>},
    {"--out", "NAME=FILE.npy", "run, bench", "Save an output. Repeatable.",
     AddPair<&Options::outputs>},
    {"--verify", "", "run, bench", "Compare with the interpreter. For small sizes.",
     SetTrue<&Options::verify>},
    {"--json", "", "bench", "Print one JSON object.", SetTrue<&Options::json>},
    {"--profile", "", "bench", "Also time each loop nest or dispatch.", SetTrue<&Options::profile>},
    {"--budget", "SECONDS", "tune", "The longest that it searches. Default: 20.",
     [](Options& o, std::string_view v) {
       return absl::SimpleAtod(v, &o.budget) && o.budget > 0
                  ? absl::OkStatus()
                  : UsageError("--budget takes a positive number of seconds");
     }},
    {"--emit", "KIND", "lower", "schedule, tir (the default), llvm, asm, spirv or spirv-asm.",
     [](Options& o, std::string_view v) {
       o.emit = v;
       return CheckChoice("--emit", v, {"schedule", "tir", "llvm", "asm", "spirv", "spirv-asm"});
     }},
    {"--passes", "A,B", "lower", "Run just these passes.",
     [](Options& o, std::string_view v) { return AddPasses(o.passes, "--passes", v); }},
    {"--print-after", "PASS", "lower", "Show the function after a pass, on standard error.",
     [](Options& o, std::string_view v) { return AddPasses(o.print_after, "--print-after", v); }},
    {"-o", "OUT", "print, lower, tune, build, devices", "The file to write.",
     SetText<&Options::output>},
};

absl::Status CheckCombination(Options& options) {
  if (options.file.empty() != (options.command == Command::kDevices))
    return UsageError(options.file.empty() ? "no FILE is given" : "devices takes no FILE");
  if (!IsModel(options)) {
    TENON_TRY(CheckPairs("--in", options.inputs));
    TENON_TRY(CheckPairs("--const", options.constants));
    if (!options.state.empty())
      return UsageError("--state is for models", "a script can read and write one buffer");
    TENON_TRY(CheckPairs("--out", options.outputs));
  }
  if (!options.gpu.empty() || options.emit.starts_with("spirv")) {
    if (options.target.empty()) options.target = "vulkan";
    if (options.target != "vulkan")
      return UsageError(
          absl::StrCat(options.gpu.empty() ? "SPIR-V" : "--gpu", " is for --target vulkan"));
  }
  if (options.command == Command::kBuild && !options.output.ends_with(".o") &&
      !options.output.ends_with(".so")) {
    return UsageError("build needs -o with a name that ends in .o or .so");
  }
  if (options.command == Command::kTune &&
      (options.target == "interp" || options.schedule != "auto"))
    return UsageError("tune searches the automatic schedules of --target cpu or vulkan");
  const bool makes_code =
      options.command == Command::kBuild || (options.emit != "tir" && options.emit != "schedule");
  if (makes_code && options.target == "interp")
    return UsageError("the interpreter generates no code");
  if (!options.built.empty() && options.target == "interp")
    return UsageError("the interpreter runs no object file");
  if (options.profile && (options.target == "interp" || !options.built.empty()))
    return UsageError(
        "--profile compiles the kernel, so it goes with neither --built nor the interpreter");
  if (options.cpus.size() > 1 && (!makes_code || options.target == "vulkan"))
    return UsageError("several CPUs go with build, --emit=llvm or --emit=asm, and not with Vulkan");
  if (makes_code && !options.passes.empty())
    return UsageError("--passes goes with --emit=tir or --emit=schedule");
  return absl::OkStatus();
}

}  // namespace

absl::Status UsageError(std::string_view message, std::string_view hint) {
  return Diagnostic{Diagnostic::kBadUsage, std::string(message), std::string(hint)}.ToStatus();
}

bool IsModel(const Options& options) { return absl::EndsWithIgnoreCase(options.file, ".onnx"); }

absl::Status CheckPairs(std::string_view flag, const Options::Pairs& pairs) {
  for (const auto& [name, value] : pairs) {
    if (name.empty() || value.empty())
      return UsageError(absl::StrCat(flag, " takes NAME=VALUE, not '", name,
                                     value.empty() ? "" : "=", value, "'"));
    if (pairs.count(name) > 1) return UsageError(absl::StrCat(flag, " names '", name, "' twice"));
  }
  return absl::OkStatus();
}

absl::StatusOr<Options> ParseOptions(const std::vector<std::string>& words) {
  Options options;
  if (words.empty()) return UsageError("usage: tenon COMMAND FILE [flags]");
  if (words[0] == "help" || absl::c_linear_search(words, "--help") ||
      absl::c_linear_search(words, "-h"))
    return options;
  if (absl::c_linear_search(words, "--version")) return Options{.command = Command::kVersion};
  const auto* command =
      absl::c_find_if(kCommands, [&](const CommandInfo& info) { return info.name == words[0]; });
  if (command == std::end(kCommands))
    return UsageError(absl::StrCat("unknown command '", words[0], "'"));
  options.command = command->command;

  for (size_t i = 1; i < words.size(); ++i) {
    const std::string_view word = words[i];
    if (!word.starts_with('-')) {
      if (!options.file.empty()) return UsageError(absl::StrCat("'", word, "' is a second FILE"));
      options.file = word;
      continue;
    }
    const std::string_view name = word.substr(0, word.starts_with("-D") ? 2 : word.find('='));
    const Flag* flag = absl::c_find_if(kFlags, [&](const Flag& f) { return f.name == name; });
    if (flag == std::end(kFlags)) return UsageError(absl::StrCat("unknown flag '", name, "'"));
    if (!flag->commands.empty() && !absl::StrContains(flag->commands, command->name)) {
      return UsageError(
          absl::StrCat(name, " is for ", flag->commands, ", not for ", command->name));
    }
    std::string_view value = absl::StripPrefix(word.substr(name.size()), "=");
    if (word == name && !flag->value.empty() && i + 1 < words.size()) value = words[++i];
    if (value.empty() != flag->value.empty()) {
      return UsageError(absl::StrCat(name, " takes ", value.empty() ? flag->value : "no value"));
    }
    TENON_TRY(flag->apply(options, value));
  }
  TENON_TRY(CheckCombination(options));
  return options;
}

std::string HelpText() {
  std::string text =
      "Usage: tenon COMMAND FILE [flags]\n       tenon --version\n\n"
      "Compiles an ONNX model (FILE.onnx) or a TVMScript kernel for a CPU or a GPU.\n\nCommands:\n";
  for (const CommandInfo& info : kCommands)
    absl::StrAppendFormat(&text, "  %-9s%s\n", info.name, info.help);
  std::string_view group = "none yet";
  for (const Flag& flag : kFlags) {
    if (std::exchange(group, flag.commands) != flag.commands)
      absl::StrAppend(&text, "\nFlags", group.empty() ? "" : " for ", group, ":\n");
    absl::StrAppendFormat(&text, "  %-27s%s\n",
                          absl::StrCat(flag.name, flag.name == "-D" ? "" : " ", flag.value),
                          flag.help);
  }
  absl::StrAppend(&text, "\nPasses, in order:\n  ", absl::StrJoin(LoweringPasses(), "\n  "),
                  "\n\nExit status: 0 success; 1 the input was refused; 2 wrong usage;\n"
                  "3 --verify found a difference, or the compiler is at fault.\n");
  return text;
}

}  // namespace tenon::cli
