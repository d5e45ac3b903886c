#ifndef TENON_DRIVER_CLI_OVERWRITES_H_
#define TENON_DRIVER_CLI_OVERWRITES_H_

#include <string>
#include <vector>

#include "absl/status/status.h"
#include "tenon/driver/cli/options.h"

namespace tenon::cli {

// Where `build` writes the header that goes with `-o output`.
std::string HeaderPathFor(const std::string& output);

// Refuses a command that would replace one of its own inputs, or a header that Tenon did not write.
// `also_read` are files that FILE names.
absl::Status CheckOverwrites(const Options& options,
                             const std::vector<std::string>& also_read = {});

}  // namespace tenon::cli

#endif  // TENON_DRIVER_CLI_OVERWRITES_H_
