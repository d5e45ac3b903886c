#include "tenon/ir/script/values/number_and_string_literals.h"

#include <charconv>
#include <cstddef>
#include <cstdint>
#include <system_error>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/strip.h"
#include "tenon/ir/data_type.h"
#include "tenon/support/try.h"

namespace tenon::script {
namespace {

constexpr size_t kMaxFilledSize = 4096;

absl::StatusOr<Value> Filled(std::string_view pattern, const Span& span,
                             absl::FunctionRef<absl::StatusOr<Value>(std::string_view)> fill) {
  std::string text;
  while (!pattern.empty()) {
    const bool is_escape = absl::StartsWith(pattern, "{{") || absl::StartsWith(pattern, "}}");
    if (is_escape || pattern.front() != '{') {
      text += pattern.front();
      pattern.remove_prefix(is_escape ? 2 : 1);
      continue;
    }
    const size_t end = pattern.find_first_of("}:!");
    if (end == pattern.npos || pattern[end] != '}')
      return ErrorAt(span, "an f-string can hold only plain {expressions} here");
    text += TENON_TRY(PythonStr(TENON_TRY(fill(pattern.substr(1, end - 1)))));
    if (text.size() > kMaxFilledSize) return ErrorAt(span, "this string is too long");
    pattern.remove_prefix(end + 1);
  }
  return Value{std::move(text), span};
}

}  // namespace

absl::StatusOr<Value> ReadNumber(std::string_view token, const Span& span) {
  std::string text = absl::AsciiStrToLower(token);
  std::erase(text, '_');
  std::string_view digits = text;
  const int base = absl::ConsumePrefix(&digits, "0x")   ? 16
                   : absl::ConsumePrefix(&digits, "0o") ? 8
                   : absl::ConsumePrefix(&digits, "0b") ? 2
                                                        : 10;
  uint64_t integer = 0;
  const auto [end, error] = std::from_chars(digits.begin(), digits.end(), integer, base);
  if (end == digits.end() && !digits.empty()) {
    if (error != std::errc()) return ErrorAt(span, "this integer does not fit in 64 bits");
    return Value{Literal{Scalar::FromBits(integer > INT64_MAX ? kUInt64 : kInt64, integer)}, span};
  }
  double real = 0;
  if (base != 10 || !absl::SimpleAtod(text, &real)) return ErrorAt(span, "this is not a number");
  return Value{Literal{Scalar::FromDouble(kFloat64, real)}, span};
}

absl::StatusOr<Value> ReadString(std::string_view token, const Span& span,
                                 absl::FunctionRef<absl::StatusOr<Value>(std::string_view)> fill) {
  const std::string prefix = absl::AsciiStrToLower(token.substr(0, token.find_first_of("\"'")));
  token.remove_prefix(prefix.size());
  const size_t quotes = token.size() >= 6 && token[1] == token[0] ? 3 : 1;
  const std::string_view body = token.substr(quotes, token.size() - 2 * quotes);
  std::string text;
  // Python keeps an escape that it does not know.
  if (absl::StrContains(prefix, 'r') || !absl::CUnescape(body, &text)) text = body;
  return absl::StrContains(prefix, 'f') ? Filled(text, span, fill) : Value{std::move(text), span};
}

absl::StatusOr<std::string> PythonStr(const Value& value) {
  if (const auto* literal = value.As<Literal>()) return literal->number.ToString();
  return ToText(value);
}

absl::StatusOr<Scalar> ParseFloat(const Value& text) {
  double number = 0;
  if (!absl::SimpleAtod(TENON_TRY(ToText(text)), &number)) return Mismatch(text, "a number");
  return Scalar::FromDouble(kFloat64, number);
}

}  // namespace tenon::script
