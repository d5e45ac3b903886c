#ifndef TENON_IR_SCRIPT_VALUES_DERIVED_MATHS_H_
#define TENON_IR_SCRIPT_VALUES_DERIVED_MATHS_H_

#include "absl/types/span.h"
#include "tenon/ir/script/values/value.h"

namespace tenon::script {

// The functions that are formulas in the others: T.fma, T.ldexp, T.nextafter, T.q_multiply_shift,
// T.dp4a and the halves of a vector.
absl::Span<const Builtin> DerivedMaths();

}  // namespace tenon::script

#endif  // TENON_IR_SCRIPT_VALUES_DERIVED_MATHS_H_
