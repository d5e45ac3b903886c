#ifndef TENON_BENCHMARKS_TIMING_H_
#define TENON_BENCHMARKS_TIMING_H_

#include <chrono>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/functional/function_ref.h"
#include "absl/log/absl_check.h"
#include "absl/status/statusor.h"

namespace tenon {

// What the benchmarks share.

template <class T>
T OrExit(absl::StatusOr<T> result) {
  ABSL_CHECK_OK(result);
  return *std::move(result);
}

inline double SecondsOf(absl::FunctionRef<void()> call) {
  const auto start = std::chrono::steady_clock::now();
  call();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

inline double Median(std::vector<double> values) {
  absl::c_sort(values);
  return values[values.size() / 2];
}

}  // namespace tenon

#endif  // TENON_BENCHMARKS_TIMING_H_
