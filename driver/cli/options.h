#ifndef TENON_DRIVER_CLI_OPTIONS_H_
#define TENON_DRIVER_CLI_OPTIONS_H_

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "tenon/ir/script/parser.h"

namespace tenon::cli {

enum class Command : uint8_t {
  kHelp,
  kVersion,
  kPrint,
  kCheck,
  kLower,
  kRun,
  kBench,
  kTune,
  kBuild,
  kDevices
};

// The command line, checked as far as it can be without reading a file.
struct Options {
  // NAME=VALUE, split at the first '='. Only a model, whose names may hold a '=', can repeat a
  // NAME.
  using Pairs = std::multimap<std::string, std::string>;

  Command command = Command::kHelp;
  std::string file;
  std::string function;
  Definitions definitions;

  std::string target;  // Empty if no flag says, which means the CPU.
  std::string gpu;
  std::vector<std::string> cpus = {""};  // Empty for this machine's.
  std::string symbol;
  int threads = 0;                // 0 for the default.
  std::string schedule = "auto";  // Or "none", or a file.
  std::map<std::string, int64_t, std::less<>> typical_sizes;
  bool unchecked = false;
  bool verify_each = false;
  bool explain = false;
  bool strict_fp = false;
  std::vector<std::string> libraries;

  std::string emit = "tir";
  std::vector<std::string> passes;
  std::vector<std::string> print_after;
  std::string output;

  Pairs inputs;
  Pairs constants;
  Pairs state;
  Pairs outputs;
  std::optional<uint64_t> seed;
  std::string built;
  bool verify = false;
  bool json = false;
  bool profile = false;
  double budget = 20;  // Seconds.
};

// `words` are those after the program's name.
absl::StatusOr<Options> ParseOptions(const std::vector<std::string>& words);
// Whether FILE is an ONNX model, and not a script.
bool IsModel(const Options& options);

// Refuses a name that is given twice, and a pair that lacks a side.
absl::Status CheckPairs(std::string_view flag, const Options::Pairs& pairs);

std::string HelpText();

// Wrong usage is told from a refused input by its code, NotFound.
absl::Status UsageError(std::string_view message, std::string_view hint = "see tenon --help");

}  // namespace tenon::cli

#endif  // TENON_DRIVER_CLI_OPTIONS_H_
