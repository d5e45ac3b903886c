#ifndef TENON_DRIVER_CLI_RUN_COMMAND_H_
#define TENON_DRIVER_CLI_RUN_COMMAND_H_

#include <ostream>
#include <string>

#include "absl/status/statusor.h"
#include "tenon/driver/call.h"
#include "tenon/driver/cli/options.h"
#include "tenon/driver/cli/targets.h"
#include "tenon/driver/lower.h"
#include "tenon/ir/function.h"

namespace tenon::cli {

// The arguments that --in and --random give, once the function is known to be able to run.
absl::StatusOr<CallData> PrepareCall(const PrimFunc& func, const Options& options,
                                     CallData::Given already_read);

// `run` and `bench`. `log` holds the phases so far. Returns what goes to standard output.
absl::StatusOr<std::string> RunKernel(const PrimFunc& func, CallData::Given already_read,
                                      const Options& options, const Machine& machine,
                                      CompileLog& log, std::ostream* terminal);

}  // namespace tenon::cli

#endif  // TENON_DRIVER_CLI_RUN_COMMAND_H_
