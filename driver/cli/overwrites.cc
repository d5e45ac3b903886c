#include "tenon/driver/cli/overwrites.h"

#include <filesystem>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "tenon/driver/aot/c_header.h"
#include "tenon/ir/gpu.h"
#include "tenon/ir/span.h"
#include "tenon/support/files.h"
#include "tenon/support/lists.h"
#include "tenon/support/try.h"

namespace tenon::cli {
namespace {

// Some of the results may not name files, such as a number for --in.
std::vector<std::string> InputsOf(const Options& options) {
  std::vector<std::string> inputs = options.libraries;
  inputs.insert(inputs.end(), {options.file, options.built});
  if (options.schedule != "auto" && options.schedule != "none") inputs.push_back(options.schedule);
  if (!BuiltInGpu(options.gpu)) inputs.push_back(options.gpu);
  for (const auto& [name, value] : options.inputs) inputs.push_back(value);
  for (const auto& [name, value] : options.constants) inputs.push_back(value);
  return inputs;
}

bool IsRegularFile(const std::string& path) {
  std::error_code error;
  return std::filesystem::is_regular_file(path, error);
}

absl::Status CheckHeader(const std::string& path) {
  if (!IsRegularFile(path)) return absl::OkStatus();
  const std::string start = TENON_TRY(ReadFile(path, kHeaderMark.size()));
  if (start.empty() || absl::StripPrefix(start, "\xEF\xBB\xBF").starts_with(kHeaderMark))
    return absl::OkStatus();
  return ErrorAt(
      {}, absl::StrCat("'", path, "' is not a header that Tenon wrote, and would be replaced"),
      "move it, or give -o another name");
}

}  // namespace

std::string HeaderPathFor(const std::string& output) {
  return output.substr(0, output.rfind('.')) + ".h";
}

absl::Status CheckOverwrites(const Options& options, const std::vector<std::string>& also_read) {
  std::vector<std::string> outputs = {options.output};
  for (const auto& [name, path] : options.outputs) outputs.push_back(path);
  if (options.command == Command::kBuild) outputs.push_back(HeaderPathFor(options.output));
  // A terminal or a pipe may well be both read and written.
  std::erase_if(outputs, [](const std::string& path) { return !IsRegularFile(path); });
  for (const std::string& input : Joined(InputsOf(options), also_read)) {
    for (const std::string& output : outputs) {
      if (AreSameFile(input, output))
        return ErrorAt({},
                       absl::StrCat("writing '", output, "' would replace the input '", input, "'"),
                       "write to another file");
    }
  }
  return options.command == Command::kBuild ? CheckHeader(HeaderPathFor(options.output))
                                            : absl::OkStatus();
}

}  // namespace tenon::cli
