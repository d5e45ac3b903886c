#ifndef TENON_SUPPORT_TRY_H_
#define TENON_SUPPORT_TRY_H_

#include <utility>

#include "absl/status/status.h"
#include "absl/status/statusor.h"

// Yields the value in a StatusOr (nothing for a Status), or returns its error
// from the enclosing function:
//
//   Expr extent = TENON_TRY(ParseExtent(text));
#define TENON_TRY(...)                                                                  \
  ({                                                                                    \
    auto tenon_result = (__VA_ARGS__);                                                  \
    if (!tenon_result.ok()) return ::tenon::internal::ErrorOf(std::move(tenon_result)); \
    ::tenon::internal::ValueOf(std::move(tenon_result));                                \
  })

namespace tenon::internal {

inline absl::Status ErrorOf(absl::Status&& status) { return std::move(status); }
inline void ValueOf(absl::Status&& /*status*/) {}

template <class T>
absl::Status ErrorOf(absl::StatusOr<T>&& result) {
  return std::move(result).status();
}

template <class T>
T ValueOf(absl::StatusOr<T>&& result) {
  return *std::move(result);
}

}  // namespace tenon::internal

#endif  // TENON_SUPPORT_TRY_H_
