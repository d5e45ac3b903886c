#ifndef TENON_DRIVER_EXPLAIN_H_
#define TENON_DRIVER_EXPLAIN_H_

#include <string>
#include <vector>

#include "absl/status/status.h"
#include "tenon/ir/function.h"
#include "tenon/support/diagnostic.h"
#include "tenon/transforms/schedule/decision.h"
#include "tenon/transforms/schedule/schedule.h"

namespace tenon {

// What became of one statement of the script that stores something.
struct StageReport {
  std::string name;  // Of its block.
  Location place;
  std::vector<Decision> decisions;  // In the order that the rules were tried.
  bool is_added = false;  // A step of the schedule made it, as a copy or as part of another stage.
  // What the lowered code does with it. With no lanes it has no code of its own, as when it is
  // inlined.
  int lanes = 0;
  bool is_threaded = false;
  bool uses_matrix_unit = false;
};

// `start` is the function that `schedule` started from, and `lowered` what it became.
std::vector<StageReport> ExplainStages(const PrimFunc& start, const Schedule& schedule,
                                       const PrimFunc& lowered);

// A stage that a rule shaped for the matrix unit would crawl without it, so it is an internal error
// if the passes lost that shape.
absl::Status CheckMatrixUnitIsUsed(const Schedule& schedule, const PrimFunc& lowered);

// A few lines for each stage, as `--explain` shows them.
std::string FormatExplanation(const std::vector<StageReport>& stages);

}  // namespace tenon

#endif  // TENON_DRIVER_EXPLAIN_H_
