#ifndef TENON_DRIVER_CLI_COMMANDS_H_
#define TENON_DRIVER_CLI_COMMANDS_H_

#include <ostream>
#include <string>
#include <vector>

namespace tenon::cli {

// The whole `tenon` command. `words` are those after the program's name. Returns the exit status.
int RunCommandLine(const std::vector<std::string>& words, std::ostream& out, std::ostream& err);

}  // namespace tenon::cli

#endif  // TENON_DRIVER_CLI_COMMANDS_H_
