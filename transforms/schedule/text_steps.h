#ifndef TENON_TRANSFORMS_SCHEDULE_TEXT_STEPS_H_
#define TENON_TRANSFORMS_SCHEDULE_TEXT_STEPS_H_

#include <string>

#include "absl/container/flat_hash_map.h"
#include "absl/status/statusor.h"
#include "tenon/ir/function.h"
#include "tenon/ir/script/values/value.h"
#include "tenon/transforms/schedule/primitives/intrinsic.h"
#include "tenon/transforms/schedule/schedule.h"

namespace tenon {

// The intrinsics and the functions that a schedule's text has defined so far, by name.
struct IntrinsicLibrary {
  absl::flat_hash_map<std::string, PrimFunc> functions;
  absl::flat_hash_map<std::string, TensorIntrinsic> intrinsics;

  // A function's value in the text is its name.
  absl::StatusOr<TensorIntrinsic> Pair(const script::Value& description,
                                       const script::Value& implementation) const;
};

// Does what one call such as `sch.split(i, factors=[None, 8])` says. In its arguments and its
// result, a block is its name and a loop its variable.
absl::StatusOr<script::Value> CallStep(const script::Arguments& call,
                                       const IntrinsicLibrary& library, Schedule& schedule);

}  // namespace tenon

#endif  // TENON_TRANSFORMS_SCHEDULE_TEXT_STEPS_H_
