#include "tenon/graph/onnx/read_model.h"

#include <array>
#include <cstdint>
#include <filesystem>
#include <map>
#include <system_error>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "tenon/graph/onnx/library.h"
#include "tenon/graph/types.h"
#include "tenon/support/diagnostic.h"
#include "tenon/support/files.h"
#include "tenon/support/lists.h"
#include "tenon/support/try.h"

namespace tenon::graph {
namespace {

namespace fs = std::filesystem;
using onnx_library::Result;

class WeightFiles {
 public:
  explicit WeightFiles(const std::string& model) {
    std::error_code error;
    folder_ = fs::absolute(model, error).parent_path();
    // A cache of models and a build's sandbox both link a model and its weights to files elsewhere.
    allowed_ = {fs::canonical(folder_, error), fs::canonical(model, error).parent_path()};
  }

  Result<Array> Read(const std::string& location, uint64_t offset, uint64_t bytes) {
    const auto [entry, is_new] = files_.try_emplace(location);
    if (is_new) entry->second = Open(location);
    if (!entry->second.ok())
      return {{},
              absl::StrCat("'", Printable(location),
                           "': ", DiagnosticsOf(entry->second.status())[0].message)};
    const std::string_view all = entry->second->bytes;
    if (offset > all.size() || bytes > all.size() - offset)
      return {{},
              absl::StrCat("it lies past the end of '", Printable(location), "', which has ",
                           all.size(), " byte(s)")};
    return {{.owner = entry->second->owner, .bytes = all.substr(offset, bytes)}};
  }

  std::vector<std::string> Paths() const {
    return Map(files_, [&](const auto& file) { return (folder_ / file.first).string(); });
  }

 private:
  absl::StatusOr<MappedFile> Open(const std::string& location) const {
    const fs::path relative(location);
    absl::Status outside = Refusal("weights must be in a file under the model's own folder");
    if (relative.is_absolute() || location.find('\0') != std::string::npos ||
        absl::c_linear_search(relative.lexically_normal(), ".."))
      return outside;
    std::error_code error;
    const fs::path path = fs::canonical(folder_ / relative, error);
    if (error) return Refusal("cannot read it: ", error.message());
    const auto holds_it = [&](const fs::path& folder) {
      return !folder.empty() && absl::c_mismatch(folder, path).first == folder.end();
    };
    return absl::c_any_of(allowed_, holds_it) && fs::is_regular_file(path, error) ? MapFile(path)
                                                                                  : outside;
  }

  fs::path folder_;
  std::array<fs::path, 2> allowed_;
  std::map<std::string, absl::StatusOr<MappedFile>> files_;
};

absl::StatusOr<Model> Parse(std::string_view bytes, const std::string& name,
                            const onnx_library::ReadExternal& read) {
  Result<Model> parsed = onnx_library::Parse(bytes, read);
  if (parsed.error.empty()) return std::move(parsed.value);
  absl::c_replace_if(parsed.error, absl::ascii_iscntrl, '?');
  return InModel(name, Refusal(parsed.error));
}

}  // namespace

absl::StatusOr<Model> ReadModel(const std::string& path) {
  WeightFiles files(path);
  Model model = TENON_TRY(
      Parse(TENON_TRY(MapFile(path)).bytes, path, std::bind_front(&WeightFiles::Read, &files)));
  model.weight_files = files.Paths();
  return model;
}

absl::StatusOr<Model> ParseModel(std::string_view bytes, const std::string& name) {
  return Parse(bytes, name, [](const auto&... /*place*/) {
    return Result<Array>{{}, "it is in another file, so the model must be given by its path"};
  });
}

absl::Status InModel(const std::string& name, const absl::Status& status) {
  return EditDiagnostics(status, [&](Diagnostic& each) { each.place = {name}; });
}

}  // namespace tenon::graph
