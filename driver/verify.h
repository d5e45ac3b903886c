#ifndef TENON_DRIVER_VERIFY_H_
#define TENON_DRIVER_VERIFY_H_

#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "tenon/driver/call.h"
#include "tenon/driver/data/tensor.h"
#include "tenon/ir/function.h"
#include "tenon/ir/interpreter/interpreter.h"
#include "tenon/ir/interpreter/rounding_error.h"

namespace tenon {

// What the interpreter makes of a call, to compare other runs with.
class Reference {
 public:
  // Runs on a copy of `call`. `rules` are those of the runs that it will be compared with.
  static absl::StatusOr<Reference> Run(const PrimFunc& func, const CallData& call,
                                       FloatRules rules = {});

  // Compares every tensor: integers exactly, and floats within the tolerance that the interpreter
  // worked out. A value that rounding could flip may be any number, but no NaN. A difference is a
  // DataLoss error.
  absl::Status Compare(const CallData& actual) const;

 private:
  std::vector<Param> params_;
  CallData expected_;
  Tolerances tolerances_;
};

// For sizes that the interpreter is too slow for. Floats may have been summed in another order, so
// they need only be near, for their tensor's scale.
bool Agree(const Tensor& actual, const Tensor& expected, bool is_exact);

}  // namespace tenon

#endif  // TENON_DRIVER_VERIFY_H_
