#ifndef TENON_DRIVER_TUNE_H_
#define TENON_DRIVER_TUNE_H_

#include <chrono>
#include <string>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "tenon/driver/call.h"
#include "tenon/driver/device.h"
#include "tenon/driver/lower.h"
#include "tenon/ir/function.h"

namespace tenon {

// Where a search stands.
struct TuneState {
  std::string schedule;  // The best so far, as text.
  double default_milliseconds = 0;
  double speedup = 1;  // Over the default, when the two were timed in turns.
  int tried = 0;
  int wrong = 0;  // Candidates that failed, or whose results differed from the default's.
  double fraction_done = 0;
};

// Searches the parameters of the automatic schedule for the fastest kernel on `inputs`, one
// parameter at a time, until none improves or `budget` is spent. The result is the default schedule
// unless another has beaten that.
//
// `report` is called once the default is known, and after each candidate. It returns whether to go
// on. Options with a `gpu` need a `vulkan` to run on.
absl::StatusOr<TuneState> Tune(const PrimFunc& func, const LowerOptions& options,
                               const CallData& inputs, std::chrono::duration<double> budget,
                               absl::FunctionRef<bool(const TuneState&)> report,
                               VulkanRunner* vulkan = nullptr);

}  // namespace tenon

#endif  // TENON_DRIVER_TUNE_H_
