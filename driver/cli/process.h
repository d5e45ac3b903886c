#ifndef TENON_DRIVER_CLI_PROCESS_H_
#define TENON_DRIVER_CLI_PROCESS_H_

#include <string>
#include <vector>

namespace tenon::cli {

// RunCommandLine for a process that does nothing else: it takes over the standard streams and the
// handling of crashes.
int RunAsProcess(const std::vector<std::string>& words);

}  // namespace tenon::cli

#endif  // TENON_DRIVER_CLI_PROCESS_H_
