#ifndef TENON_TRANSFORMS_PROGRAM_CONSTANT_STATEMENTS_H_
#define TENON_TRANSFORMS_PROGRAM_CONSTANT_STATEMENTS_H_

#include "tenon/transforms/program/dataflow.h"

namespace tenon {

// Sets `is_constant` on each statement that makes temporaries from constants alone, unless its
// result is much larger than what it reads: a broadcast is cheaper to repeat than to store.
void MarkConstantStatements(Dataflow& flow);

}  // namespace tenon

#endif  // TENON_TRANSFORMS_PROGRAM_CONSTANT_STATEMENTS_H_
