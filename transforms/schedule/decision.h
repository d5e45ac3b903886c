#ifndef TENON_TRANSFORMS_SCHEDULE_DECISION_H_
#define TENON_TRANSFORMS_SCHEDULE_DECISION_H_

#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"

namespace tenon {

// Records that a rule of the automatic schedule was tried on some blocks, and what came of it.
struct Decision {
  std::string rule;
  std::vector<std::string> blocks;
  absl::Status refusal;  // OK if the rule has scheduled the blocks.
};

// The rule that shapes loops for a MatrixProduct. It is an error if lowering then forms none.
inline constexpr std::string_view kMatrixUnitRule = "matrix unit";

}  // namespace tenon

#endif  // TENON_TRANSFORMS_SCHEDULE_DECISION_H_
