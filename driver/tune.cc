#include "tenon/driver/tune.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <tuple>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/container/flat_hash_set.h"
#include "absl/status/status.h"
#include "tenon/driver/compile.h"
#include "tenon/driver/tensor.h"
#include "tenon/ir/argument.h"
#include "tenon/ir/data_type.h"
#include "tenon/ir/effects.h"
#include "tenon/ir/scalar.h"
#include "tenon/ir/try.h"
#include "tenon/runtime/context.h"
#include "tenon/transforms/autoschedule/autoschedule.h"
#include "tenon/transforms/autoschedule/tuning.h"
#include "tenon/transforms/schedule/attributes.h"
#include "tenon/transforms/schedule/schedule.h"
#include "tenon/transforms/schedule/schedule_text.h"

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
std::vector<Parameter> Parameters() {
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

// Floats may have been summed in another order, so they need only be near, for their tensor's
// scale.
bool Agree(const Tensor& actual, const Tensor& expected, bool is_exact) {
  const DataType type = expected.dtype().element();
  double largest = 0;
  for (int64_t i = 0; type.is_float() && !is_exact && i < expected.size(); ++i) {
    if (const double value = std::abs(expected.Get(i).ToDouble()); std::isfinite(value))
      largest = std::max(largest, value);
  }
  const double tolerance = largest * (type.bits == 16   ? 0x1p-5
                                      : type.bits == 32 ? 0x1p-12
                                                        : 0x1p-30);
  for (int64_t i = 0; i < expected.size(); ++i) {
    const Scalar x = actual.Get(i);
    const Scalar y = expected.Get(i);
    if (x.bits() == y.bits()) continue;
    const bool is_near =
        type.is_float() && (std::abs(x.ToDouble() - y.ToDouble()) <= tolerance ||
                            (std::isnan(x.ToDouble()) && std::isnan(y.ToDouble())));
    if (!is_near) return false;
  }
  return true;
}

class Search {
 public:
  Search(const PrimFunc& func, const LowerOptions& options, const CallData& inputs)
      : func_(func),
        options_(options),
        inputs_(inputs),
        context_(TenonContextCreate(options.cpu.threads)) {
    const Effects effects = EffectsOf(func.body);
    reads_outputs_ = absl::c_any_of(OutputsOf(func), [&](size_t index) {
      return effects.reads.contains(func.params[index].buffer->data);
    });
  }

  absl::Status Start() {
    default_ = best_ = TENON_TRY(Build({}));
    expected_ = TENON_TRY(ResultsOf(default_.kernel));
    scratch_ = TENON_TRY(inputs_.Copy());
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
    options.schedule = [&](Schedule& schedule) -> absl::Status {
      TENON_TRY(
          ApplyScheduleText(TextAttribute(func_, kOwnScheduleKey), kOwnScheduleKey, schedule));
      ScheduleAutomatically(schedule, options_.cpu, tuning);
      return seen_.insert(schedule.trace()).second ? absl::OkStatus()
                                                   : absl::AlreadyExistsError("");
    };
    CompileLog log;
    Kernel kernel = TENON_TRY(Compile(func_, options, &log));
    return Candidate{tuning, log.schedule, std::move(kernel)};
  }

  absl::StatusOr<CallData> ResultsOf(const Kernel& kernel) {
    CallData call = TENON_TRY(inputs_.Copy());
    TENON_TRY(kernel.Run(call.Arguments(), context_.get()));
    return call;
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
    if (reads_outputs_) scratch_ = TENON_TRY(inputs_.Copy());
    const std::vector<Argument> arguments = scratch_.Arguments();
    Clock::duration least = Clock::duration::max();
    const Clock::time_point stop = Clock::now() + kTurn;
    for (int calls = 0; calls < 2 || Clock::now() < stop; ++calls) {
      const Clock::time_point start = Clock::now();
      TENON_TRY(kernel.Run(arguments, context_.get()));
      least = std::min(least, Clock::now() - start);
    }
    return std::chrono::duration<double, std::milli>(least).count();
  }

  // The median over turns, in which both meet the same disturbances.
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
  ContextPtr context_;
  bool reads_outputs_;
  absl::flat_hash_set<std::string> seen_;
  Candidate default_;
  Candidate best_;
  CallData expected_;
  CallData scratch_;
  TuneState state_;
};

}  // namespace

absl::StatusOr<TuneState> Tune(const PrimFunc& func, const LowerOptions& options,
                               const CallData& inputs, std::chrono::duration<double> budget,
                               absl::FunctionRef<bool(const TuneState&)> report) {
  const Clock::time_point start = Clock::now();
  Search search(func, options, inputs);
  TuneState& state = search.state();
  const auto goes_on = [&] {
    state.fraction_done = std::min((Clock::now() - start) / budget, 1.0);
    return report(state) && state.fraction_done < 1;
  };
  TENON_TRY(search.Start());
  for (bool has_improved = true; std::exchange(has_improved, false);) {
    for (const auto& [member, values] : Parameters()) {
      for (const int value : values) {
        if (!goes_on()) return state;
        has_improved |= TENON_TRY(search.Consider(member, value));
      }
    }
  }
  return state;
}

}  // namespace tenon
