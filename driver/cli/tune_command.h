#ifndef TENON_DRIVER_CLI_TUNE_COMMAND_H_
#define TENON_DRIVER_CLI_TUNE_COMMAND_H_

#include <ostream>
#include <string>

#include "absl/status/statusor.h"
#include "tenon/driver/call.h"
#include "tenon/driver/cli/options.h"
#include "tenon/driver/cli/targets.h"
#include "tenon/ir/function.h"

namespace tenon::cli {

// `tenon tune`. Returns the best schedule, and keeps the best so far in the file of -o, if any.
absl::StatusOr<std::string> TuneKernel(const PrimFunc& func, const CallData& inputs,
                                       const Options& options, const Machine& machine,
                                       std::ostream& err);

}  // namespace tenon::cli

#endif  // TENON_DRIVER_CLI_TUNE_COMMAND_H_
