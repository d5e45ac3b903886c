#include "tenon/ir/assertion.h"

#include "absl/algorithm/container.h"

namespace tenon {

std::string MarkedDiagnostic(const Span& span, std::string_view message, size_t values) {
  std::string marked(message.substr(0, message.find('\0')));
  absl::c_replace(marked, '\1', ' ');
  for (size_t i = 0; i < values; ++i) marked.replace(marked.find("{}"), 2, "\1");
  return FormatDiagnostic(span, "error", marked);
}

}  // namespace tenon
