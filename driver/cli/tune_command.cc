#include "tenon/driver/cli/tune_command.h"

#include <chrono>
#include <csignal>
#include <utility>

#include "absl/status/status.h"
#include "absl/strings/str_format.h"
#include "tenon/driver/call.h"
#include "tenon/driver/cli/crash_guard.h"
#include "tenon/driver/cli/progress.h"
#include "tenon/driver/tune.h"
#include "tenon/support/files.h"
#include "tenon/support/try.h"

namespace tenon::cli {
namespace {

volatile std::sig_atomic_t is_interrupted = 0;

// While one lives, the first Ctrl-C or SIGTERM only ends the search.
class Interruptible {
 public:
  Interruptible() {
    is_interrupted = 0;
    struct sigaction action{};
    action.sa_handler = [](int /*signal*/) { is_interrupted = 1; };
    action.sa_flags = SA_RESETHAND | SA_RESTART;
    sigaction(SIGINT, &action, &interrupt_);
    sigaction(SIGTERM, &action, &terminate_);
  }
  ~Interruptible() {
    sigaction(SIGINT, &interrupt_, nullptr);
    sigaction(SIGTERM, &terminate_, nullptr);
  }
  Interruptible(const Interruptible&) = delete;
  Interruptible& operator=(const Interruptible&) = delete;

 private:
  struct sigaction interrupt_{};
  struct sigaction terminate_{};
};

std::string Describe(const TuneState& state) {
  return absl::StrFormat("%s %d tried, best %.4g ms, %.2fx the default", BarOf(state.fraction_done),
                         state.tried, state.default_milliseconds / state.speedup, state.speedup);
}

}  // namespace

absl::StatusOr<std::string> TuneKernel(const PrimFunc& func, const CallData& inputs,
                                       const Options& options, const Machine& machine,
                                       std::ostream& err) {
  // A log gets a line for each improvement, and a terminal one line that moves.
  const bool redraws = IsTerminal(err);
  std::string saved;
  absl::Status saving;
  const auto report = [&](const TuneState& state) {
    const bool is_new = std::exchange(saved, state.schedule) != state.schedule;
    if (is_new && !options.output.empty()) saving = WriteFiles({{options.output, saved}});
    if (redraws || is_new) err << Describe(state) << (redraws ? "\x1b[K\r" : "\n") << std::flush;
    return saving.ok() && is_interrupted == 0;
  };
  const Interruptible interruptible;
  const KernelRunning running(func.span);
  TuneState state =
      TENON_TRY(Tune(func, machine.lowering, inputs, std::chrono::duration<double>(options.budget),
                     report, machine.vulkan.get()));
  TENON_TRY(saving);
  if (is_interrupted == 0) state.fraction_done = 1;
  err << Describe(state) << (is_interrupted != 0 ? " (interrupted)\n" : "\n");
  if (state.wrong > 0)
    err << "note: " << state.wrong
        << " candidate(s) failed the check of results, and were dropped\n";
  return state.schedule;
}

}  // namespace tenon::cli
