#ifndef TENON_PYTHON_NATIVE_ERRORS_H_
#define TENON_PYTHON_NATIVE_ERRORS_H_

#include <utility>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "tenon/support/diagnostic.h"

namespace tenon::python {

// All of these need the GIL.

// Raises a tenon.Error, or for the compiler's own mistake a tenon.InternalError.
[[noreturn]] void Raise(const absl::Status& status);

// The same for a user's mistake that has no place: the words, joined.
template <class... Words>
[[noreturn]] void Refuse(const Words&... words) {
  Raise(Refusal(words...));
}

inline void OrRaise(const absl::Status& status) {
  if (!status.ok()) Raise(status);
}

template <class T>
T OrRaise(absl::StatusOr<T> result) {
  OrRaise(result.status());
  return *std::move(result);
}

// Inside a `catch`, sets Python's error to the exception that is being handled.
void TranslateException();

}  // namespace tenon::python

#endif  // TENON_PYTHON_NATIVE_ERRORS_H_
