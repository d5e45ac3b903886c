#ifndef TENON_DRIVER_CLI_MODEL_FILE_H_
#define TENON_DRIVER_CLI_MODEL_FILE_H_

#include <string>

#include "absl/status/statusor.h"
#include "tenon/driver/call.h"
#include "tenon/driver/cli/options.h"
#include "tenon/driver/lower.h"
#include "tenon/ir/function.h"

namespace tenon::cli {

// What `print` shows of FILE.
absl::StatusOr<std::string> SummarizeModelFile(const Options& options);

// Imports FILE. Adds to `inputs` those that it has had to read for their shapes.
//
// A model's names may have a '=' in them, so the NAME=VALUE pairs of `options` are split again.
absl::StatusOr<PrimFunc> ImportModelFile(Options& options, CallData::Given& inputs,
                                         CompileLog& log);

}  // namespace tenon::cli

#endif  // TENON_DRIVER_CLI_MODEL_FILE_H_
