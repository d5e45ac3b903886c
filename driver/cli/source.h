#ifndef TENON_DRIVER_CLI_SOURCE_H_
#define TENON_DRIVER_CLI_SOURCE_H_

#include "absl/status/statusor.h"
#include "tenon/driver/call.h"
#include "tenon/driver/cli/options.h"
#include "tenon/driver/lower.h"
#include "tenon/ir/function.h"

namespace tenon::cli {

// What a command works on.
struct Source {
  Module module;           // It has just one function, unless the command is `print` or `check`.
  CallData::Given inputs;  // Those of --in that have been read already.
};

// Reads FILE, a script or a model, and makes constants of what --const names.
absl::StatusOr<Source> ReadSource(Options& options, CompileLog& log);

}  // namespace tenon::cli

#endif  // TENON_DRIVER_CLI_SOURCE_H_
