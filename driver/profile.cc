#include "tenon/driver/profile.h"

#include <algorithm>
#include <chrono>
#include <limits>

#include "absl/algorithm/container.h"
#include "absl/cleanup/cleanup.h"
#include "absl/strings/str_format.h"
#include "tenon/ir/span.h"
#include "tenon/support/try.h"

namespace tenon {
namespace {

using Clock = std::chrono::steady_clock;

struct Stopwatch {
  static void Mark(TenonContext* context, const char* name) {
    Stopwatch& self = *static_cast<Stopwatch*>(context->mark_data);
    // A failure stays with the stream, for the caller to find.
    if (context->stream != nullptr) context->stream->finish(context);
    if (self.is_running)
      self.laps.back().milliseconds =
          std::chrono::duration<double, std::milli>(Clock::now() - self.start).count();
    self.is_running = name != nullptr;
    if (self.is_running) self.laps.push_back({name, 0});
    self.start = Clock::now();
  }

  std::vector<KernelTime> laps;
  bool is_running = false;
  Clock::time_point start;
};

}  // namespace

absl::StatusOr<std::vector<KernelTime>> ProfileCall(TenonContext& context,
                                                    absl::FunctionRef<absl::Status()> call,
                                                    int times) {
  std::vector<Stopwatch> runs(std::max(times, 1));
  const absl::Cleanup restore = [&, mark = context.mark, data = context.mark_data] {
    context.mark = mark;
    context.mark_data = data;
  };
  context.mark = Stopwatch::Mark;
  for (Stopwatch& run : runs) {
    context.mark_data = &run;
    TENON_TRY(call());
    if (run.start == Clock::time_point())
      return ErrorAt({}, "the call ran no kernel that was compiled for a profile");
    if (run.laps.size() != runs[0].laps.size())
      return ErrorAt({}, "the call did not run the same kernels each time");
  }
  std::vector<KernelTime> profile = runs[0].laps;
  std::vector<double> samples(runs.size());
  for (size_t n = 0; n < profile.size(); ++n) {
    absl::c_transform(runs, samples.begin(),
                      [&](const Stopwatch& run) { return run.laps[n].milliseconds; });
    absl::c_sort(samples);
    profile[n].milliseconds = samples[samples.size() / 2];
  }
  return profile;
}

std::string FormatProfile(std::vector<KernelTime> profile) {
  absl::c_stable_sort(profile, [](const KernelTime& a, const KernelTime& b) {
    return a.milliseconds > b.milliseconds;
  });
  double total = std::numeric_limits<double>::min();
  for (const KernelTime& each : profile) total += each.milliseconds;
  std::string text;
  for (const auto& [name, milliseconds] : profile)
    absl::StrAppendFormat(&text, "%10.4f ms %5.1f%%  %s\n", milliseconds,
                          100 * milliseconds / total, name);
  return text;
}

}  // namespace tenon
