#ifndef TENON_TE_GRAPH_STEPS_H_
#define TENON_TE_GRAPH_STEPS_H_

#include <string>

#include "absl/status/statusor.h"
#include "tenon/te/axis.h"
#include "tenon/te/operation.h"
#include "tenon/te/plan.h"
#include "tenon/te/tensor.h"

namespace tenon::te {

// The steps that add a stage and change the formulas of others: CacheRead, CacheWrite and RFactor.
// Each returns the new operation.

absl::StatusOr<OperationRef> AddCacheRead(Plan& plan, const Tensor& tensor,
                                          const std::string& scope, const Tensors& readers);
absl::StatusOr<OperationRef> AddCacheWrite(Plan& plan, StagePlan& stage, const std::string& scope);
absl::StatusOr<OperationRef> AddRFactor(Plan& plan, StagePlan& stage, const Axis& axis,
                                        int dimension);

}  // namespace tenon::te

#endif  // TENON_TE_GRAPH_STEPS_H_
