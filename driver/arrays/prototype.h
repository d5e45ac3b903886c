#ifndef TENON_DRIVER_ARRAYS_PROTOTYPE_H_
#define TENON_DRIVER_ARRAYS_PROTOTYPE_H_

#include <cstdint>
#include <span>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "tenon/ir/function.h"
#include "tenon/ir/semantics/argument.h"

namespace tenon {

// What the callers of a function need to know of it.
struct Prototype {
  static Prototype Of(const PrimFunc& func);

  // Names a wrong type or shape in NumPy's words. Takes the first arguments, or all of them.
  absl::Status Check(std::span<const Argument> arguments) const;
  // Checks the first arguments, and gives the shapes of the rest.
  absl::StatusOr<std::vector<std::vector<int64_t>>> ShapesAfter(
      std::span<const Argument> arguments) const;

  PrimFunc func;                 // It has no body, and so no weights.
  std::vector<bool> is_written;  // For each parameter.
};

}  // namespace tenon

#endif  // TENON_DRIVER_ARRAYS_PROTOTYPE_H_
