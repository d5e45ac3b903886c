#include <cstddef>
#include <string_view>

#include "absl/log/absl_check.h"
#include "absl/status/statusor.h"
#include "tenon/analysis/well_formed.h"
#include "tenon/driver/read_script.h"
#include "tenon/ir/function.h"
#include "tenon/ir/script/printer.h"
#include "tenon/transforms/schedule/schedule.h"
#include "tenon/transforms/schedule/schedule_text.h"

namespace tenon {

// A schedule is refused and changes nothing, or gives a well-formed function and a trace that
// replays. An input is a script, the line "# Steps", and the schedule.

namespace {

void TrySchedule(std::string_view text) {
  const size_t steps = text.find("\n# Steps");
  if (steps == std::string_view::npos) return;
  const absl::StatusOr<Module> module = ReadScript(text.substr(0, steps));
  if (!module.ok() || module->functions.empty()) return;
  const Schedule before(module->functions[0]);
  Schedule after = before;
  if (!ApplyScheduleText(text.substr(steps), "input", after).ok()) {
    ABSL_CHECK(after.func().body == before.func().body);
    return;
  }
  ABSL_CHECK_OK(CheckWellFormed(after.func()));
  Schedule replayed = before;
  ABSL_CHECK_OK(ApplyScheduleText(after.trace(), "trace", replayed)) << after.trace();
  ABSL_CHECK_EQ(ToScript(replayed.func()), ToScript(after.func()));
}

}  // namespace
}  // namespace tenon

extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  tenon::TrySchedule({data, size});
  return 0;
}
