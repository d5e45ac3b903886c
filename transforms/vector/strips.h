#ifndef TENON_TRANSFORMS_VECTOR_STRIPS_H_
#define TENON_TRANSFORMS_VECTOR_STRIPS_H_

#include <cstdint>
#include <string>

#include "absl/functional/function_ref.h"
#include "tenon/ir/data_type.h"
#include "tenon/ir/expr.h"
#include "tenon/ir/stmt.h"

namespace tenon {

// For passes that run a loop in strips, each a vectorized loop over its lanes.

// Whether `stmt` has no vector, no pointer and no call with an effect, and so can be vectorized.
bool HasOnlyScalarArithmetic(const Stmt& stmt);

Buffer LocalBuffer(const std::string& name, DataType type, int64_t length);

Stmt OverLanes(int64_t width, absl::FunctionRef<Stmt(const Var& lane)> body);

// Runs `body`, with the loop's variable at one lane of a strip, unless that is past the end.
Stmt AtLane(const For& loop, const Var& strip, int64_t width, const Var& lane, const Stmt& body);

}  // namespace tenon

#endif  // TENON_TRANSFORMS_VECTOR_STRIPS_H_
