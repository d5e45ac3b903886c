#ifndef TENON_IR_SEMANTICS_ASSERTION_H_
#define TENON_IR_SEMANTICS_ASSERTION_H_

#include <string_view>

#include "tenon/ir/span.h"
#include "tenon/ir/stmt.h"
#include "tenon/support/diagnostic.h"

namespace tenon {

// In an Assert's message, what follows this is a hint.
inline constexpr std::string_view kHintMarker = "\nhint: ";

// What an Assert reports when it fails. In the message, a '\1' stands for each of its values, which
// only the run can fill in.
Diagnostic FailureOf(const Assert& check, const Span& span);

}  // namespace tenon

#endif  // TENON_IR_SEMANTICS_ASSERTION_H_
