#include "tenon/ir/script/python/syntax.h"

#include "absl/algorithm/container.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/strip.h"

namespace tenon::script {
namespace {

constexpr std::string_view kReserved[] = {
    "and",    "as",   "assert", "async",  "await",  "break",   "class",    "continue",
    "def",    "del",  "elif",   "else",   "except", "finally", "for",      "from",
    "global", "if",   "import", "in",     "is",     "lambda",  "nonlocal", "not",
    "or",     "pass", "raise",  "return", "try",    "while",   "with",     "yield",
};

}  // namespace

std::shared_ptr<const Source> SourceOf(std::string_view name, std::string_view text) {
  return std::make_shared<const Source>(
      std::string(name),
      absl::StrReplaceAll(absl::StripPrefix(text, "\xEF\xBB\xBF"), {{"\r\n", "\n"}, {"\r", "\n"}}));
}

int PrecedenceOf(std::string_view op) {
  constexpr std::pair<std::string_view, int> kPrecedences[] = {
      {"+", 9},  {"*", 10}, {"-", 9},  {"//", 10}, {"%", 10}, {"/", 10},  {"**", 12}, {"<", 4},
      {"<=", 4}, {">", 4},  {">=", 4}, {"==", 4},  {"!=", 4}, {"|", 5},   {"^", 6},   {"&", 7},
      {"<<", 8}, {">>", 8}, {"or", 1}, {"is", 4},  {"in", 4}, {"not", 4}, {"and", 2},
  };
  if (op.empty() || op[0] == ',' || op[0] == ')' || op[0] == ']') return 0;
  for (const auto& [spelling, precedence] : kPrecedences) {
    if (spelling[0] == op[0] && spelling == op) return precedence;
  }
  return 0;
}

bool IsReservedWord(std::string_view word) {
  return word.size() > 1 && absl::c_any_of(kReserved, [&](std::string_view reserved) {
           return reserved[0] == word[0] && reserved == word;
         });
}

void ForEachPart(const Syntax& root, absl::FunctionRef<void(const Syntax&)> visit) {
  visit(root);
  for (const Syntax& part : root.parts) ForEachPart(part, visit);
}

const char* EndOf(const Syntax& stmt) {
  const bool is_open = stmt.form == Form::kSuite && !stmt.parts.empty();
  return is_open ? EndOf(stmt.parts.back()) : stmt.text.end();
}

}  // namespace tenon::script
