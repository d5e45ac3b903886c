#include "tenon/ir/semantics/assertion.h"

#include <string>
#include <utility>

#include "absl/algorithm/container.h"
#include "absl/strings/match.h"
#include "absl/strings/str_split.h"

namespace tenon {

Diagnostic FailureOf(const Assert& check, const Span& span) {
  std::string marked = check.message.substr(0, check.message.find('\0'));
  absl::c_replace(marked, '\1', ' ');
  const std::pair<std::string, std::string> parts =
      absl::StrSplit(marked, absl::MaxSplits(kHintMarker, 1));
  Diagnostic failure{Diagnostic::kFailedCall, parts.first, parts.second, LocationOf(span)};
  for (size_t i = 0; i < check.values.size(); ++i) {
    std::string& text = absl::StrContains(failure.message, "{}") ? failure.message : failure.hint;
    text.replace(text.find("{}"), 2, "\1");
  }
  return failure;
}

}  // namespace tenon
