#include "tenon/support/diagnostic.h"

#include <algorithm>
#include <array>
#include <iterator>
#include <sstream>
#include <utility>

#include "absl/strings/cord.h"

namespace tenon {
namespace {

// By kind.
constexpr absl::StatusCode kCodes[] = {
    absl::StatusCode::kOk,       absl::StatusCode::kInvalidArgument,
    absl::StatusCode::kNotFound, absl::StatusCode::kFailedPrecondition,
    absl::StatusCode::kDataLoss, absl::StatusCode::kInternal};

// A status prints its payload too, so that holds no text a second time. For each diagnostic it has
// the kind, the line and the column, and then where each of TextsOf is in the status's message.
constexpr std::string_view kPayload = "tenon";

auto TextsOf(auto& diagnostic) {
  auto& place = diagnostic.place;
  return std::array{&diagnostic.message, &diagnostic.hint, &place.file,
                    &place.excerpt,      &place.stage,     &place.axis};
}

}  // namespace

std::string Diagnostic::Sentence() const {
  std::string subject = place.stage.empty() ? "" : absl::StrCat("stage '", place.stage, "'");
  if (!place.axis.empty())
    absl::StrAppend(&subject, subject.empty() ? "" : ", ", "axis '", place.axis, "'");
  return absl::StrCat(subject, subject.empty() ? "" : ": ", message);
}

std::string Diagnostic::Format(std::string_view severity) const {
  if (severity.empty())
    severity = kind == kNote ? "note" : kind == kInternal ? "internal error" : "error";
  std::string text = place.file;
  if (place.line > 0) absl::StrAppend(&text, ":", place.line, ":", place.column);
  absl::StrAppend(&text, text.empty() ? "" : ": ", severity, ": ", Sentence());
  if (!place.excerpt.empty()) absl::StrAppend(&text, "\n", place.excerpt);
  if (!hint.empty()) absl::StrAppend(&text, "\nhint: ", hint);
  return text;
}

absl::Status Diagnostic::ToStatus() const {
  Findings findings;
  findings.Add(*this);
  return findings.status();
}

std::vector<Diagnostic> DiagnosticsOf(const absl::Status& status) {
  std::vector<Diagnostic> found;
  std::istringstream numbers(std::string(status.GetPayload(kPayload).value_or(absl::Cord())));
  for (int kind = 0; numbers >> kind;) {
    Diagnostic& each = found.emplace_back(Diagnostic{static_cast<Diagnostic::Kind>(kind)});
    numbers >> each.place.line >> each.place.column;
    for (std::string* text : TextsOf(each)) {
      if (size_t start = 0, size = 0; numbers >> start >> size)
        *text = status.message().substr(start, size);
    }
  }
  if (status.ok() || !found.empty()) return found;
  const auto* code = std::find(kCodes, std::prev(std::end(kCodes)), status.code());
  return {{static_cast<Diagnostic::Kind>(code - kCodes), std::string(status.message())}};
}

std::string ReasonOf(const absl::Status& status) {
  return status.ok() ? "" : DiagnosticsOf(status).front().Sentence();
}

absl::Status EditDiagnostics(const absl::Status& status,
                             absl::FunctionRef<void(Diagnostic&)> edit) {
  Findings edited;
  for (Diagnostic& each : DiagnosticsOf(status)) {
    edit(each);
    edited.Add(std::move(each));
  }
  return edited.status();
}

absl::Status BrokenInvariant(std::string message) {
  return Diagnostic{Diagnostic::kInternal, std::move(message)}.ToStatus();
}

void Findings::Add(Diagnostic diagnostic) {
  if (!is_full() && texts_.insert(diagnostic.Format()).second)
    found_.push_back(std::move(diagnostic));
}

void Findings::Add(const absl::Status& status) {
  for (Diagnostic& each : DiagnosticsOf(status)) Add(std::move(each));
}

absl::Status Findings::status() const {
  Diagnostic::Kind gravest = Diagnostic::kNote;
  std::string message;
  std::string numbers;
  for (const Diagnostic& each : found_) {
    gravest = std::max(gravest, each.kind);
    const size_t start = message.size();
    absl::StrAppend(&message, start == 0 ? "" : "\n", each.Format());
    absl::StrAppend(&numbers, int{each.kind}, " ", each.place.line, " ", each.place.column, " ");
    for (const std::string* text : TextsOf(each))
      absl::StrAppend(&numbers, message.find(*text, start), " ", text->size(), " ");
  }
  absl::Status status(kCodes[gravest], message);
  status.SetPayload(kPayload, absl::Cord(numbers));
  return status;
}

}  // namespace tenon
