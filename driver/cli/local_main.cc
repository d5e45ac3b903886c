// The command as //:tenon builds it, for the machine that builds it. What ships has main.cc.

#include <cstdlib>
#include <filesystem>
#include <system_error>

#include "absl/strings/match.h"
#include "tenon/driver/cli/process.h"

int main(int argc, char** argv) {
  setenv("TENON_VULKAN_FALLBACK", TENON_VULKAN_PREFIX "/lib", /*overwrite=*/0);
  // `bazel run` starts a program in its runfiles, and not where the user typed the paths.
  const char* typed_in = std::getenv("BUILD_WORKING_DIRECTORY");
  std::error_code error;
  if (typed_in != nullptr &&
      absl::StrContains(std::filesystem::current_path(error).string(), "/tenon.runfiles")) {
    std::filesystem::current_path(typed_in, error);
  }
  return tenon::cli::RunAsProcess({argv + 1, argv + argc});
}
