#ifndef TENON_IR_SEMANTICS_ARGUMENT_H_
#define TENON_IR_SEMANTICS_ARGUMENT_H_

#include <span>
#include <variant>
#include <vector>

#include "absl/status/status.h"
#include "dlpack/dlpack.h"
#include "tenon/ir/function.h"
#include "tenon/ir/scalar.h"

namespace tenon {

// What a call passes for one parameter.
using Argument = std::variant<DLTensor*, Scalar>;

// Checks the count, and that each is a tensor or a scalar of the right type as
// its parameter asks. The function's entry checks the tensors themselves.
absl::Status CheckArguments(const std::vector<Param>& params, std::span<const Argument> arguments);

}  // namespace tenon

#endif  // TENON_IR_SEMANTICS_ARGUMENT_H_
