#ifndef TENON_TE_GRAPH_H_
#define TENON_TE_GRAPH_H_

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "tenon/te/operation.h"
#include "tenon/te/plan.h"
#include "tenon/te/tensor.h"

namespace tenon::te {

// A stage that some outputs need.
struct Node {
  const StagePlan* stage;
  // The scan whose cell the stage is in, which owns the stage's loop over time. Or null.
  const Recurrence* scan = nullptr;
  std::string block;  // The name of its block. A scan has none, and takes its last update's.
};

// The stages that `outputs` need, each after what it reads, and without the placeholders.
//
// Refuses a cell that does not advance step by step, or that is read from outside its scan.
absl::StatusOr<std::vector<Node>> OrderStages(Plan& plan, const std::vector<Tensor>& outputs);

}  // namespace tenon::te

#endif  // TENON_TE_GRAPH_H_
