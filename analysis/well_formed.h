#ifndef TENON_ANALYSIS_WELL_FORMED_H_
#define TENON_ANALYSIS_WELL_FORMED_H_

#include "absl/status/status.h"
#include "tenon/ir/function.h"

namespace tenon {

// Checks what every pass relies on, and reports all that it finds:
//  - each variable and buffer is defined once, and used only in scope;
//  - indices, bounds and conditions have their proper types, and stores the type of their target;
//  - an atomic update is a statement, or the whole value of a let;
//  - a matched buffer has the type and shape of its source.
// A Let expression may bind its variable again, to an equal value.
absl::Status CheckWellFormed(const PrimFunc& func);

}  // namespace tenon

#endif  // TENON_ANALYSIS_WELL_FORMED_H_
