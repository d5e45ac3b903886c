#ifndef TENON_SUPPORT_DIAGNOSTIC_H_
#define TENON_SUPPORT_DIAGNOSTIC_H_

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/strings/str_cat.h"

namespace tenon {

// What a diagnostic is about. Any part may be missing.
struct Location {
  std::string file;
  int line = 0;  // From 1, like `column`.
  int column = 0;
  std::string excerpt;  // The line, with a caret on the line below.
  std::string stage;    // Of a tensor expression, like `axis`.
  std::string axis;
};

// One thing that Tenon has to tell its user.
struct Diagnostic {
  // From the mildest to the gravest, each with the status code that it is reported under.
  enum Kind : uint8_t {
    kNote,
    kBadInput,     // kInvalidArgument: a script, a schedule or a file is refused.
    kBadUsage,     // kNotFound: the caller asks for something that is not there.
    kFailedCall,   // kFailedPrecondition: a kernel's own check fails as it runs.
    kWrongResult,  // kDataLoss: a result differs from the interpreter's.
    kInternal,     // kInternal: the compiler has broken an invariant of its own.
  };

  // Such as "stage 'C', axis 'i': message".
  std::string Sentence() const;
  // "file:line:column: severity: sentence", and below it the excerpt and the hint. The kind
  // decides the severity, unless one is given.
  std::string Format(std::string_view severity = "") const;
  absl::Status ToStatus() const;

  Kind kind = kBadInput;
  std::string message;
  std::string hint;
  Location place;
};

// What an error reports. Its own message is all of these, formatted. A status that was not made of
// diagnostics gives one that has only a kind and a message.
std::vector<Diagnostic> DiagnosticsOf(const absl::Status& status);
// The sentence of an error's first diagnostic.
std::string ReasonOf(const absl::Status& status);
// The status with each diagnostic changed by `edit`.
absl::Status EditDiagnostics(const absl::Status& status, absl::FunctionRef<void(Diagnostic&)> edit);
// A user's mistake with no place yet, or why a scheduling rule does not apply: the words, joined.
template <class... Words>
absl::Status Refusal(const Words&... words) {
  return absl::InvalidArgumentError(absl::StrCat(words...));
}
// The compiler's own mistake.
absl::Status BrokenInvariant(std::string message);

// Collects diagnostics, each once, so that a check can go on after its first error.
class Findings {
 public:
  explicit Findings(size_t limit = SIZE_MAX) : limit_(limit) {}

  void Add(Diagnostic diagnostic);
  void Add(const absl::Status& status);
  bool is_full() const { return found_.size() >= limit_; }
  // OK if there are none. Otherwise it has the code of the gravest.
  absl::Status status() const;

 private:
  size_t limit_;
  std::vector<Diagnostic> found_;
  absl::flat_hash_set<std::string> texts_;
};

}  // namespace tenon

#endif  // TENON_SUPPORT_DIAGNOSTIC_H_
