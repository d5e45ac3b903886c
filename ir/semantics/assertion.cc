#include "tenon/ir/semantics/assertion.h"

#include <string>
#include <string_view>
#include <utility>

#include "absl/algorithm/container.h"
#include "absl/strings/str_split.h"
#include "tenon/ir/span.h"

namespace tenon {

std::string MarkedDiagnostic(const Span& span, std::string_view message, size_t values) {
  std::string marked(message.substr(0, message.find('\0')));
  absl::c_replace(marked, '\1', ' ');
  for (size_t i = 0; i < values; ++i) marked.replace(marked.find("{}"), 2, "\1");
  const std::pair<std::string_view, std::string_view> parts =
      absl::StrSplit(marked, absl::MaxSplits(kHintMarker, 1));
  return FormatDiagnostic(span, "error", parts.first, parts.second);
}

}  // namespace tenon
