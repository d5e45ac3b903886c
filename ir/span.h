#ifndef TENON_IR_SPAN_H_
#define TENON_IR_SPAN_H_

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "tenon/support/diagnostic.h"

namespace tenon {

// The text of a script, kept so that errors can quote it. A script that is put together from other
// files may say where its lines are from, and errors then point there:
//
//   # tenon-origin: FILE:LINE:COLUMN
//
// That is the place of the first word below. It holds for the lines up to the next such comment.
struct Source {
  Source(std::string name, std::string text);

  std::string name;
  std::string text;
  std::vector<uint32_t> line_starts;
  std::vector<uint32_t> origin_lines;  // The indices of the lines with those comments.
};

// Bytes [begin, end) of a source. IR that was built in C++ has no source.
struct Span {
  std::shared_ptr<const Source> source;
  uint32_t begin = 0;
  uint32_t end = 0;

  explicit operator bool() const { return source != nullptr; }
};

// The file, line and column of a span, with the line quoted. Empty if it has no source.
Location LocationOf(const Span& span);

// Renders `file:line:column: severity: message`, the line, a caret and the hint.
std::string FormatDiagnostic(const Span& span, std::string_view severity, std::string_view message,
                             std::string_view hint = "");

// A user's mistake at `span`.
absl::Status ErrorAt(const Span& span, std::string_view message, std::string_view hint = "");
absl::Status ErrorAt(Diagnostic::Kind kind, const Span& span, std::string_view message,
                     std::string_view hint = "");

}  // namespace tenon

#endif  // TENON_IR_SPAN_H_
