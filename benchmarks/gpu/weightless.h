#ifndef TENON_BENCHMARKS_GPU_WEIGHTLESS_H_
#define TENON_BENCHMARKS_GPU_WEIGHTLESS_H_

#include "absl/status/statusor.h"
#include "tenon/driver/lower.h"
#include "tenon/ir/function.h"
#include "tenon/ir/program.h"

namespace tenon {

// A model that is compiled as if its weights were constants, but that holds none. What a
// compilation would do with them, such as packing, is left for a machine that has made them up.
//
// Both programs take the model's own arguments, and then what `prepare` makes for `run`.
struct WeightlessModel {
  // All but the first and the last of the model's arguments are its weights.
  static absl::StatusOr<WeightlessModel> Of(const PrimFunc& model, const LowerOptions& options);

  Program prepare;  // For any x86-64 CPU.
  Program run;
};

}  // namespace tenon

#endif  // TENON_BENCHMARKS_GPU_WEIGHTLESS_H_
