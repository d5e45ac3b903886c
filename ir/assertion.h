#ifndef TENON_IR_ASSERTION_H_
#define TENON_IR_ASSERTION_H_

#include <cstddef>
#include <string>
#include <string_view>

#include "tenon/ir/span.h"

namespace tenon {

// The error of an Assert, for compiled code to complete: a '\1' stands for each of its `values`.
std::string MarkedDiagnostic(const Span& span, std::string_view message, size_t values);

}  // namespace tenon

#endif  // TENON_IR_ASSERTION_H_
