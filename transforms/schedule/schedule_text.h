#ifndef TENON_TRANSFORMS_SCHEDULE_SCHEDULE_TEXT_H_
#define TENON_TRANSFORMS_SCHEDULE_SCHEDULE_TEXT_H_

#include <string_view>

#include "absl/status/status.h"
#include "tenon/transforms/schedule/schedule.h"

namespace tenon {

// Does the steps in a schedule's text, which is Python as TVM's traces have it:
//
//   i, j, k = sch.get_loops(sch.get_block("C"))
//   outer, inner = sch.split(j, factors=[None, 8])
//   sch.vectorize(inner)
//
// `name` is what errors call the file. After an error, `schedule` is as it was.
absl::Status ApplyScheduleText(std::string_view text, std::string_view name, Schedule& schedule);

}  // namespace tenon

#endif  // TENON_TRANSFORMS_SCHEDULE_SCHEDULE_TEXT_H_
