#include "tenon/driver/aot/link.h"

#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <chrono>
#include <cstdlib>
#include <cstring>
#include <filesystem>
#include <iterator>
#include <string_view>
#include <system_error>
#include <thread>
#include <utility>

#include "absl/algorithm/container.h"
#include "absl/cleanup/cleanup.h"
#include "absl/status/status.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "tenon/driver/aot/embedded.h"
#include "tenon/driver/aot/ffi_exports.h"
#include "tenon/ir/span.h"
#include "tenon/support/files.h"
#include "tenon/support/held_signals.h"
#include "tenon/support/lists.h"
#include "tenon/support/try.h"

namespace tenon {

namespace {

constexpr std::chrono::milliseconds kPollTime(2);

// Runs the linker with its own temporary files in `folder`, and stops it if a held signal comes.
absl::Status RunLinker(std::vector<std::string> command, const std::string& folder,
                       const HeldSignals& held) {
  std::vector<char*> argv = Map(command, [](std::string& word) { return word.data(); });
  argv.push_back(nullptr);
  std::string temporaries = "TMPDIR=" + folder;
  std::vector<char*> environment = {temporaries.data()};
  for (char** entry = environ; *entry != nullptr; ++entry) {
    if (!std::string_view(*entry).starts_with("TMPDIR=")) environment.push_back(*entry);
  }
  environment.push_back(nullptr);
  // In a process group of its own, the linker can be stopped together with the programs that it
  // runs.
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  const absl::Cleanup destroyer = [&] { posix_spawnattr_destroy(&attributes); };
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGMASK);
  posix_spawnattr_setsigmask(&attributes, &held.earlier_mask());

  constexpr std::string_view kHint = "set CC to a C compiler, or build a .o instead";
  pid_t child = 0;
  if (const int error =
          posix_spawnp(&child, argv[0], nullptr, &attributes, argv.data(), environment.data());
      error != 0)
    return ErrorAt(
        {}, absl::StrCat("cannot run '", command[0], "' to link: ", std::strerror(error)), kHint);
  int status = -1;
  while (waitpid(child, &status, WNOHANG) == 0) {
    if (held.is_one_waiting()) kill(-child, SIGKILL);
    std::this_thread::sleep_for(kPollTime);
  }
  return status == 0
             ? absl::OkStatus()
             : ErrorAt({}, absl::StrCat("'", command[0], "' could not link the library"), kHint);
}

}  // namespace

absl::StatusOr<std::string> LinkSharedLibrary(const PrimFunc& func,
                                              std::vector<std::string> objects, bool with_vulkan,
                                              const std::vector<std::string>& c_libraries) {
  const HeldSignals held;
  std::error_code error;
  std::string folder = std::filesystem::temp_directory_path(error) / "tenon-XXXXXX";
  if (mkdtemp(folder.data()) == nullptr)
    return ErrorAt({}, absl::StrCat("cannot make a temporary folder: ", std::strerror(errno)));
  const absl::Cleanup remover = [&] { std::filesystem::remove_all(folder, error); };

  std::vector<OutputFile> inputs;
  inputs.reserve(objects.size());
  for (std::string& object : objects)
    inputs.push_back({absl::StrCat(folder, "/kernel", inputs.size(), ".o"), std::move(object)});
  std::vector<std::string_view> libraries = EmbeddedRuntimeLibraries();
  if (with_vulkan) absl::c_copy(EmbeddedVulkanLibraries(), std::back_inserter(libraries));
  for (const std::string_view library : libraries) {
    inputs.push_back({absl::StrCat(folder, "/runtime", inputs.size(), ".a"), std::string(library)});
  }
  const std::string exports = folder + "/exports.c";
  TENON_TRY(WriteFiles(inputs));
  TENON_TRY(WriteFiles({{exports, FfiExportsFor(func)}}));

  const char* compiler = std::getenv("CC");
  std::vector<std::string> command =
      absl::StrSplit(compiler != nullptr ? compiler : "", ' ', absl::SkipEmpty());
  if (command.empty()) command = {"cc"};
  const std::string library = folder + "/kernel.so";
  command.insert(command.end(), {"-shared", "-fPIC", "-o", library});
  // Only a CPU kernel gets tvm-ffi exports, since Python's arrays are not on a Vulkan device.
  if (!with_vulkan) command.insert(command.end(), {"-x", "c", exports, "-x", "none"});
  // With -Bsymbolic, two kernels in one process each keep to their own runtime. With nodelete the
  // library is never unloaded, since its threads may outlive its last user.
  command.insert(command.end(), {"-Wl,-Bsymbolic", "-Wl,-z,nodelete", "-Wl,--whole-archive"});
  for (const OutputFile& input : std::exchange(inputs, {})) command.push_back(input.path);
  command.insert(command.end(),
                 {"-Wl,--no-whole-archive", "-Wl,--no-undefined", "-lm", "-pthread"});
  command.insert(command.end(), c_libraries.begin(), c_libraries.end());
  if (with_vulkan) command.insert(command.end(), {"-l:libstdc++.so.6", "-ldl"});
  TENON_TRY(RunLinker(std::move(command), folder, held));
  return ReadFile(library, SIZE_MAX);
}

}  // namespace tenon
