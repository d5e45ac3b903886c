#ifndef TENON_IR_SCRIPT_PYTHON_GRAMMAR_H_
#define TENON_IR_SCRIPT_PYTHON_GRAMMAR_H_

#include <memory>

#include "absl/status/statusor.h"
#include "tenon/ir/script/python/syntax.h"
#include "tenon/ir/span.h"

namespace tenon::script {

// Parses a file into a suite. A statement that cannot be parsed becomes
// kInvalid, which is an error only if it turns out to be part of a kernel.
absl::StatusOr<Syntax> ParseSyntax(const std::shared_ptr<const Source>& source);

}  // namespace tenon::script

#endif  // TENON_IR_SCRIPT_PYTHON_GRAMMAR_H_
