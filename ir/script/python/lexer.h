#ifndef TENON_IR_SCRIPT_PYTHON_LEXER_H_
#define TENON_IR_SCRIPT_PYTHON_LEXER_H_

#include <cstdint>
#include <memory>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "tenon/ir/span.h"

namespace tenon::script {

enum class TokenKind : uint8_t {
  kName,
  kNumber,
  kString,
  kSymbol,
  kNewline,
  kIndent,
  kDedent,
  kEnd,
};

struct Token {
  TokenKind kind;
  std::string_view text;  // Points into the source.
};

// Splits Python into tokens, ending with kEnd. A character that Python does not
// know becomes a symbol, so that it matters only where the text is used.
absl::StatusOr<std::vector<Token>> Tokenize(const std::shared_ptr<const Source>& source);

Span SpanOf(const std::shared_ptr<const Source>& source, std::string_view part);

}  // namespace tenon::script

#endif  // TENON_IR_SCRIPT_PYTHON_LEXER_H_
