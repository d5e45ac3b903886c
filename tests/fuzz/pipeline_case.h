#ifndef TENON_TESTS_FUZZ_PIPELINE_CASE_H_
#define TENON_TESTS_FUZZ_PIPELINE_CASE_H_

#include <cstdint>
#include <string>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "tenon/tests/fuzz/choices.h"

namespace tenon::fuzz {

// What a run of pipelines has come to.
struct PipelineCounts {
  std::string Report() const;

  int64_t elements = 0;
  int64_t exact = 0;       // Those whose bits had to be the same.
  int64_t unbounded = 0;   // Those that were not compared.
  int64_t not_finite = 0;  // Those that were compared, and had to be NaN or infinite.
  double slowest_seconds = 0;
};

// Makes a pipeline from a tape, and compares its automatic schedule with its unscheduled code, on
// inputs that may hold NaN, infinities, and huge and nearly equal values. A fault is an error whose
// first line says what kind it is. To compile for longer than `max_seconds` is one.
//
// `describe` gets the script before it runs, in case that crashes.
absl::Status RunPipeline(Choices& choices, double max_seconds, PipelineCounts& counts,
                         absl::FunctionRef<void(const std::string&)> describe);

}  // namespace tenon::fuzz

#endif  // TENON_TESTS_FUZZ_PIPELINE_CASE_H_
