#include "tenon/driver/tune.h"

#include <algorithm>
#include <cstddef>
#include <tuple>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/container/flat_hash_set.h"
#include "absl/status/status.h"
#include "tenon/driver/data/resident_tensor.h"
#include "tenon/driver/generate.h"
#include "tenon/driver/verify.h"
#include "tenon/ir/effects.h"
#include "tenon/ir/program.h"
#include "tenon/runtime/context.h"
#include "tenon/support/try.h"
#include "tenon/transforms/autoschedule/autoschedule.h"
#include "tenon/transforms/autoschedule/common/tuning.h"

namespace tenon {
namespace {

using Clock = std::chrono::steady_clock;

// A smaller gain is likely to be noise.
constexpr double kLeastGain = 1.02;
constexpr int kQuickTurns = 3;
constexpr int kCarefulTurns = 15;
constexpr auto kTurn = std::chrono::milliseconds(5);

struct Parameter {
  int Tuning::* member;
  std::vector<int> values;
};

// Those that matter most come first.
std::vector<Parameter> GpuParameters() {
  return {
      {&Tuning::thread_rows, {0, 1, 2, 4, 8, 16}},
      {&Tuning::thread_columns, {0, 1, 2, 4, 8}},
      {&Tuning::workgroup_threads, {0, 16, 32, 64, 128, 256, 512}},
      {&Tuning::cooperative_matrices, {0, -1, 1}},
      {&Tuning::staged_steps, {0, 8, 16, 32, 64}},
      {&Tuning::shared_memory, {0, -1, 1}},
      {&Tuning::double_buffering, {0, -1}},
      {&Tuning::reduction_parts, {0, 1, 4, 16, 64}},
      {&Tuning::fusion_percent, {100, 0}},
      {&Tuning::joint_rows, {1, 2, 4, 8}},
      {&Tuning::inlined_operations, {0, 2, 8, 32}},
  };
}

std::vector<Parameter> CpuParameters() {
  return {
      {&Tuning::tile_vectors, {0, 1, 2, 3, 4}},
      {&Tuning::fusion_percent, {100, 0, 25, 50, 200, 400}},
      {&Tuning::depth, {128, 256, 384, 512, 1024}},
      {&Tuning::prefetch_bytes, {0, 1024, 4096, 8192}},
      {&Tuning::joint_rows, {1, 2, 4, 8}},
      {&Tuning::pack_rows, {0, -1, 1}},
      {&Tuning::pack_columns, {0, -1, 1}},
      {&Tuning::panel_percent, {25, 50, 75, 150}},
      {&Tuning::max_tile_rows, {4, 6, 8, 14}},
      {&Tuning::inlined_operations, {0, 2, 8, 32}},
      {&Tuning::accumulators, {1, 2, 4, 8}},
      {&Tuning::transposed_tile, {16, 32, 64, 128, 256}},
      {&Tuning::depth_unroll, {1, 2, 4}},
      {&Tuning::tasks_per_thread, {1, 8, 32}},
  };
}

class Search {
 public:
  Search(const PrimFunc& func, const LowerOptions& options, const CallData& inputs,
         VulkanRunner* vulkan)
      : func_(func),
        options_(options),
        inputs_(inputs),
        vulkan_(vulkan),
        context_(TenonContextCreate(options.cpu.threads)) {
    const Effects effects = EffectsOf(func.body);
    reads_outputs_ = absl::c_any_of(OutputsOf(func), [&](size_t index) {
      return effects.reads.contains(func.params[index].buffer->data);
    });
  }

  absl::Status Start() {
    TENON_TRY(CheckLoadable(func_, options_));
    default_ = best_ = TENON_TRY(Build({}));
    expected_ = TENON_TRY(ResultsOf(default_.kernel));
    state_.schedule = default_.schedule;
    state_.default_milliseconds = TENON_TRY(Milliseconds(default_.kernel));
    return absl::OkStatus();
  }

  // Returns whether the best has changed.
  absl::StatusOr<bool> Consider(int Tuning::* member, int value) {
    Tuning tuning = best_.tuning;
    tuning.*member = value;
    const absl::StatusOr<Candidate> candidate = Build(tuning);
    if (absl::IsAlreadyExists(candidate.status())) return false;
    ++state_.tried;
    if (!candidate.ok() || !IsRight(candidate->kernel)) {
      ++state_.wrong;
      return false;
    }
    for (const int turns : {kQuickTurns, kCarefulTurns}) {
      if (TENON_TRY(Speedup(*candidate, best_, turns)) < kLeastGain) return false;
    }
    const double speedup = TENON_TRY(Speedup(*candidate, default_, kCarefulTurns));
    if (speedup < kLeastGain) return false;
    best_ = *candidate;
    std::tie(state_.schedule, state_.speedup) = std::tie(best_.schedule, speedup);
    return true;
  }

  TuneState& state() { return state_; }

 private:
  struct Candidate {
    Tuning tuning;
    std::string schedule;
    Kernel kernel;
  };

  // AlreadyExists if the schedule has been seen.
  absl::StatusOr<Candidate> Build(const Tuning& tuning) {
    LowerOptions options = options_;
    options.tuning = tuning;
    CompileLog log;
    Program lowered = TENON_TRY(LowerFully(func_, options, log));
    if (!seen_.insert(log.schedule).second) return absl::AlreadyExistsError("");
    Kernel kernel = TENON_TRY(LoadProgram(std::move(lowered), options,
                                          vulkan_ != nullptr ? vulkan_->context() : nullptr, log));
    return Candidate{tuning, log.schedule, std::move(kernel)};
  }

  absl::StatusOr<CallData> ResultsOf(const Kernel& kernel) {
    TENON_TRY(Refill());
    TENON_TRY(Run(kernel));
    TENON_TRY(call_.Download(OutputsOf(func_)));
    return scratch_.Copy();
  }

  absl::Status Refill() {
    scratch_ = TENON_TRY(inputs_.Copy());
    call_ = TENON_TRY(DeviceCall::Upload(func_.params, scratch_.Arguments(),
                                         vulkan_ != nullptr ? vulkan_->context() : nullptr));
    return absl::OkStatus();
  }

  absl::Status Run(const Kernel& kernel) {
    return vulkan_ != nullptr ? vulkan_->Run(kernel, call_.arguments())
                              : kernel.Run(call_.arguments(), context_.get());
  }

  bool IsRight(const Kernel& kernel) {
    const absl::StatusOr<CallData> results = ResultsOf(kernel);
    return results.ok() && absl::c_all_of(OutputsOf(func_), [&](size_t index) {
             return Agree(results->tensor(index), expected_.tensor(index), options_.strict_fp);
           });
  }

  // The fastest call of one turn.
  absl::StatusOr<double> Milliseconds(const Kernel& kernel) {
    // A kernel that updates its arguments could otherwise drift into slow values, or failing ones.
    if (reads_outputs_) TENON_TRY(Refill());
    Clock::duration least = Clock::duration::max();
    const Clock::time_point stop = Clock::now() + kTurn;
    for (int calls = 0; calls < 2 || Clock::now() < stop; ++calls) {
      const Clock::time_point start = Clock::now();
      TENON_TRY(Run(kernel));
      least = std::min(least, Clock::now() - start);
    }
    return std::chrono::duration<double, std::milli>(least).count();
  }

  // Times the two in turns, so that both meet the same disturbances, and gives the median ratio.
  absl::StatusOr<double> Speedup(const Candidate& challenger, const Candidate& holder, int turns) {
    std::vector<double> ratios(turns);
    for (double& ratio : ratios) {
      ratio = TENON_TRY(Milliseconds(holder.kernel));
      ratio /= TENON_TRY(Milliseconds(challenger.kernel));
    }
    absl::c_sort(ratios);
    return ratios[turns / 2];
  }

  const PrimFunc& func_;
  const LowerOptions& options_;
  const CallData& inputs_;
  VulkanRunner* vulkan_;
  ContextPtr context_;
  bool reads_outputs_;
  absl::flat_hash_set<std::string> seen_;
  Candidate default_;
  Candidate best_;
  CallData expected_;
  CallData scratch_;
  DeviceCall call_;
  TuneState state_;
};

}  // namespace

absl::StatusOr<TuneState> Tune(const PrimFunc& func, const LowerOptions& options,
                               const CallData& inputs, std::chrono::duration<double> budget,
                               absl::FunctionRef<bool(const TuneState&)> report,
                               VulkanRunner* vulkan) {
  const Clock::time_point start = Clock::now();
  Search search(func, options, inputs, vulkan);
  TuneState& state = search.state();
  const auto goes_on = [&] {
    state.fraction_done = std::min((Clock::now() - start) / budget, 1.0);
    return report(state) && state.fraction_done < 1;
  };
  TENON_TRY(search.Start());
  for (bool has_improved = true; std::exchange(has_improved, false);) {
    for (const auto& [member, values] : options.gpu ? GpuParameters() : CpuParameters()) {
      for (const int value : values) {
        if (!goes_on()) return state;
        has_improved |= TENON_TRY(search.Consider(member, value));
      }
    }
  }
  return state;
}

}  // namespace tenon
