#ifndef TENON_DRIVER_CLI_BENCH_REPORT_H_
#define TENON_DRIVER_CLI_BENCH_REPORT_H_

#include <functional>
#include <span>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "tenon/driver/call.h"
#include "tenon/driver/lower.h"
#include "tenon/driver/profile.h"
#include "tenon/ir/function.h"
#include "tenon/ir/semantics/argument.h"

namespace tenon::cli {

using Runner = std::function<absl::Status(std::span<const Argument>)>;

// Times `run` on `arguments`, which are those of `call` or their copies on a device, and returns
// what `bench` prints.
absl::StatusOr<std::string> Benchmark(const PrimFunc& func, CallData& call, const Runner& run,
                                      std::span<const Argument> arguments, const CompileLog& log,
                                      const std::vector<KernelTime>& profile, bool as_json,
                                      int threads);

}  // namespace tenon::cli

#endif  // TENON_DRIVER_CLI_BENCH_REPORT_H_
