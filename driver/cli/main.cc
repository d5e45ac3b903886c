#include <cstdlib>
#include <filesystem>
#include <iostream>
#include <system_error>

#include "absl/strings/match.h"
#include "tenon/driver/cli/commands.h"
#include "tenon/driver/cli/crash_guard.h"

int main(int argc, char** argv) {
  tenon::cli::InstallCrashGuard();
  // `bazel run` starts a program in its runfiles, and not where the user typed the paths.
  const char* typed_in = std::getenv("BUILD_WORKING_DIRECTORY");
  std::error_code error;
  if (typed_in != nullptr &&
      absl::StrContains(std::filesystem::current_path(error).string(), "/tenon.runfiles")) {
    std::filesystem::current_path(typed_in, error);
  }
  return tenon::cli::RunCommandLine({argv + 1, argv + argc}, std::cout, std::cerr);
}
