#include "tenon/driver/cli/process.h"

#include <iostream>

#include "tenon/driver/cli/commands.h"
#include "tenon/driver/cli/crash_guard.h"

namespace tenon::cli {

int RunAsProcess(const std::vector<std::string>& words) {
  InstallCrashGuard();
  return RunCommandLine(words, std::cout, std::cerr);
}

}  // namespace tenon::cli
