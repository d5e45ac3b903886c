#ifndef TENON_IR_SEMANTICS_ASSERTION_H_
#define TENON_IR_SEMANTICS_ASSERTION_H_

#include <cstddef>
#include <string>
#include <string_view>

#include "tenon/ir/span.h"

namespace tenon {

// In an Assert's message, what follows this is a hint.
inline constexpr std::string_view kHintMarker = "\nhint: ";

// The error of an Assert, for a run to complete: a '\1' stands for each of its `values`.
std::string MarkedDiagnostic(const Span& span, std::string_view message, size_t values);

}  // namespace tenon

#endif  // TENON_IR_SEMANTICS_ASSERTION_H_
