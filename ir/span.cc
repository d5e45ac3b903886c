#include "tenon/ir/span.h"

#include <algorithm>
#include <cstddef>
#include <optional>
#include <utility>

#include "absl/algorithm/container.h"
#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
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

constexpr std::string_view kOriginComment = "# tenon-origin: ";

std::string_view LineOf(const Source& source, size_t index) {
  const std::string_view rest = std::string_view(source.text).substr(source.line_starts[index]);
  return rest.substr(0, rest.find('\n'));
}

// Takes ":NUMBER" off the end of `text`.
std::optional<int> TakeLastNumber(std::string_view& text) {
  constexpr int kMaxNumber = 1 << 30;
  const size_t colon = text.rfind(':');
  int number = 0;
  if (colon == std::string_view::npos || !absl::SimpleAtoi(text.substr(colon + 1), &number) ||
      number < 1 || number > kMaxNumber)
    return std::nullopt;
  text = text.substr(0, colon);
  return number;
}

struct Origin {
  std::string_view file;
  int line;
  size_t added_indent = 0;
};

Origin OriginOf(const Source& source, int line) {
  const auto after = absl::c_lower_bound(source.origin_lines, line - 1);
  if (after == source.origin_lines.begin()) return {source.name, line};
  const int comment = after[-1];
  std::string_view file = LineOf(source, comment).substr(kOriginComment.size());
  const std::optional<int> column = TakeLastNumber(file);
  const std::optional<int> first_line = TakeLastNumber(file);
  if (!column || !first_line) return {source.name, line};
  const std::string_view first = LineOf(source, comment + 1);
  const int indent = first.size() - absl::StripLeadingAsciiWhitespace(first).size();
  return {file, *first_line + line - comment - 2,
          static_cast<size_t>(std::max(indent - *column + 1, 0))};
}

}  // namespace

Source::Source(std::string name, std::string text)
    : name(std::move(name)), text(std::move(text)), line_starts{0} {
  for (size_t end = 0; (end = this->text.find('\n', end)) != std::string::npos;) {
    if (LineOf(*this, line_starts.size() - 1).starts_with(kOriginComment))
      origin_lines.push_back(line_starts.size() - 1);
    line_starts.push_back(++end);
  }
}

Location LocationOf(const Span& span) {
  if (!span) return {};
  const std::string_view text = span.source->text;
  std::string_view before = text.substr(0, span.begin);
  const std::vector<uint32_t>& starts = span.source->line_starts;
  const int line = absl::c_upper_bound(starts, span.begin) - starts.begin();
  std::string_view after = text.substr(before.size());
  before.remove_prefix(starts[line - 1]);
  const Origin origin = OriginOf(*span.source, line);
  before.remove_prefix(std::min(origin.added_indent, before.size()));
  after = after.substr(0, after.find('\n'));
  const int column = 1 + CountCharacters(before);

  if (before.size() > kQuotedBytes) before.remove_prefix(before.size() - kQuotedBytes);
  while (!before.empty() && ContinuesCharacter(before.front())) before.remove_prefix(1);
  size_t shown = std::min(after.size(), kQuotedBytes);
  while (shown < after.size() && ContinuesCharacter(after[shown])) ++shown;
  after = after.substr(0, shown);

  const size_t width = CountCharacters(after.substr(0, span.end - span.begin));
  return {std::string(origin.file), origin.line, column,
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
