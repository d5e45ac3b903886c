#ifndef TENON_DRIVER_LOWER_H_
#define TENON_DRIVER_LOWER_H_

#include <chrono>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "tenon/analysis/cost/trend.h"
#include "tenon/driver/explain.h"
#include "tenon/ir/function.h"
#include "tenon/ir/gpu.h"
#include "tenon/ir/target.h"
#include "tenon/support/diagnostic.h"
#include "tenon/transforms/autoschedule/common/tuning.h"
#include "tenon/transforms/schedule/schedule.h"

namespace tenon {

// How long each phase of a compilation took, in the order that they first ran.
class PhaseTimes {
 public:
  void Add(std::string_view phase, double milliseconds);

  template <class Work>
  auto Measure(std::string_view phase, Work work) {
    const auto start = std::chrono::steady_clock::now();
    auto result = work();
    Add(phase, std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start)
                   .count());
    return result;
  }

  const std::vector<std::pair<std::string, double>>& milliseconds() const { return milliseconds_; }
  double total() const;

 private:
  std::vector<std::pair<std::string, double>> milliseconds_;
};

struct LowerOptions {
  CpuDescription cpu;
  bool strict_fp = false;
  bool auto_schedule = true;
  std::vector<std::string> passes;  // Just these, instead of the whole pipeline.
  std::function<void(std::string_view pass, const PrimFunc& result)> after_pass;
  // If set, the kernels run on Vulkan, and `cpu` only dispatches them.
  std::optional<GpuDescription> gpu;
  // If set, the user's steps, in place of the automatic ones. ApplyScheduleText takes them from
  // text.
  std::function<absl::Status(Schedule&)> schedule;
  // Leaves out the run-time checks of indices. What is sure to be out of bounds is still refused.
  bool unchecked = false;
  // After every pass, checks that the function is well-formed and that each tensor has one buffer.
  bool verify_each = false;
  // Lets ProfileCall tell the time of each loop nest or dispatch.
  bool profile = false;
  // Has the log say what became of each stage, and why.
  bool explain = false;
  // The parameters of the automatic schedule, which `tenon tune` searches.
  Tuning tuning;
  // The usual values of symbolic sizes, which the automatic schedule then suits best.
  TypicalSizes typical_sizes;
  // Told, on any thread, what share of a long function's kernels has been lowered.
  std::function<void(double fraction)> on_progress;
  // Asked between passes, on any thread. Once it says so, the compilation ends with kCancelled.
  std::function<bool()> is_cancelled;
  // Set by the compiler for the versions of one kernel, so that they pack their weights alike.
  bool shares_weights = false;
};

// What a compilation has to say besides its result.
struct CompileLog {
  std::string schedule;
  // Diagnostics for the user that are no errors.
  std::vector<Diagnostic> notes;
  std::vector<StageReport> stages;  // With LowerOptions::explain.

  PhaseTimes times;
  PhaseTimes pass_times;  // The phases "verify", "schedule" and "lower", by the name of each pass.
};

// The passes of both targets, in order. A pass may occur more than once.
std::vector<std::string_view> LoweringPasses();

// Schedules and lowers a completed, well-formed function, all as one kernel.
absl::StatusOr<PrimFunc> Lower(const PrimFunc& func, const LowerOptions& options, CompileLog& log);

}  // namespace tenon

#endif  // TENON_DRIVER_LOWER_H_
