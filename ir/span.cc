#include "tenon/ir/span.h"

#include <algorithm>
#include <cstddef>
#include <utility>

#include "absl/algorithm/container.h"
#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"

namespace tenon {
namespace {

// How much of a long line is quoted on each side of the caret.
constexpr size_t kQuotedBytes = 100;

bool ContinuesCharacter(char byte) { return (byte & 0xC0) == 0x80; }

size_t CountCharacters(std::string_view text) {
  return text.size() - absl::c_count_if(text, ContinuesCharacter);
}

// Keeps a binary file's control characters off the terminal, and tabs from moving the caret.
std::string Printable(std::string_view text) {
  std::string printable(text);
  absl::c_replace_if(printable, absl::ascii_iscntrl, ' ');
  return printable;
}

}  // namespace

Source::Source(std::string name, std::string text)
    : name(std::move(name)), text(std::move(text)), line_starts{0} {
  for (size_t end = 0; (end = this->text.find('\n', end)) != std::string::npos;)
    line_starts.push_back(++end);
}

Location LocationOf(const Span& span) {
  if (!span) return {};
  const std::string_view text = span.source->text;
  std::string_view before = text.substr(0, span.begin);
  const std::vector<uint32_t>& starts = span.source->line_starts;
  const int line = absl::c_upper_bound(starts, span.begin) - starts.begin();
  std::string_view after = text.substr(before.size());
  before.remove_prefix(starts[line - 1]);
  after = after.substr(0, after.find('\n'));
  const int column = 1 + CountCharacters(before);

  if (before.size() > kQuotedBytes) before.remove_prefix(before.size() - kQuotedBytes);
  while (!before.empty() && ContinuesCharacter(before.front())) before.remove_prefix(1);
  size_t shown = std::min(after.size(), kQuotedBytes);
  while (shown < after.size() && ContinuesCharacter(after[shown])) ++shown;
  after = after.substr(0, shown);

  const size_t width = CountCharacters(after.substr(0, span.end - span.begin));
  return {span.source->name, line, column,
          absl::StrCat(Printable(before), Printable(after), "\n",
                       std::string(CountCharacters(before), ' '), "^",
                       std::string(std::max<size_t>(width, 1) - 1, '~'))};
}

std::string FormatDiagnostic(const Span& span, std::string_view severity, std::string_view message,
                             std::string_view hint) {
  return Diagnostic{{}, std::string(message), std::string(hint), LocationOf(span)}.Format(severity);
}

absl::Status ErrorAt(const Span& span, std::string_view message, std::string_view hint) {
  return ErrorAt(Diagnostic::kBadInput, span, message, hint);
}

absl::Status ErrorAt(Diagnostic::Kind kind, const Span& span, std::string_view message,
                     std::string_view hint) {
  return Diagnostic{kind, std::string(message), std::string(hint), LocationOf(span)}.ToStatus();
}

}  // namespace tenon
