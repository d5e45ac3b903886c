#ifndef TENON_TRANSFORMS_PROGRAM_BIND_CONSTANTS_H_
#define TENON_TRANSFORMS_PROGRAM_BIND_CONSTANTS_H_

#include <cstdint>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "tenon/ir/expr.h"
#include "tenon/ir/function.h"

namespace tenon {

// The value of an argument, from its first element to its last.
struct ConstantArgument {
  std::string name;
  std::vector<int64_t> shape;
  std::vector<int64_t> strides;  // Empty if it is compact.
  DLDataType dtype;
  Table bytes;
};

// Makes tables of some of a function's arguments, and marks them as its weights. A size that one of
// them decides takes that value.
//
//   def f(X: (m, n), W: (n, 8), Y):        def f(X: (m, 3), Y):
//     ...                             =>     W = allocate_const([...], (3, 8))
//
// Refuses an argument that the function writes, and a value that does not fit its buffer.
absl::StatusOr<PrimFunc> BindConstants(const PrimFunc& func,
                                       const std::vector<ConstantArgument>& constants);

}  // namespace tenon

#endif  // TENON_TRANSFORMS_PROGRAM_BIND_CONSTANTS_H_
