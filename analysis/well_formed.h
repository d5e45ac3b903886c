#ifndef TENON_ANALYSIS_WELL_FORMED_H_
#define TENON_ANALYSIS_WELL_FORMED_H_

#include <cstdint>

#include "absl/status/status.h"
#include "tenon/ir/function.h"

namespace tenon {

// Whether a variable may have no value, and a buffer no memory, as in a function that is only
// printed.
enum class FreeNames : uint8_t { kRefused, kAllowed };

// Checks what every pass relies on, and reports all that it finds:
//  - each variable and buffer is defined once, and used only in scope;
//  - indices, bounds and conditions have their proper types, and stores the type of their target;
//  - an atomic update is a statement, or the whole value of a let;
//  - a matched buffer has the type and shape of its source.
// A Let expression may bind its variable again, to an equal value.
absl::Status CheckWellFormed(const PrimFunc& func, FreeNames free_names = FreeNames::kRefused);

}  // namespace tenon

#endif  // TENON_ANALYSIS_WELL_FORMED_H_
