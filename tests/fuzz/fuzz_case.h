#ifndef TENON_TESTS_FUZZ_FUZZ_CASE_H_
#define TENON_TESTS_FUZZ_FUZZ_CASE_H_

#include <memory>
#include <string>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "tenon/driver/call.h"
#include "tenon/driver/device.h"
#include "tenon/driver/lower.h"
#include "tenon/ir/function.h"
#include "tenon/runtime/context.h"
#include "tenon/tests/fuzz/choices.h"
#include "tenon/tests/fuzz/steps.h"

namespace tenon::fuzz {

// Makes a program and a schedule from a tape, and runs them.
class CaseRunner {
 public:
  explicit CaseRunner(bool on_vulkan);

  // Checks against the interpreter's results for the program as written: its results after the
  // schedule, and those of the code that is compiled from the schedule's text. A fault is an error
  // whose first line says what kind it is. A case that is too large for the device is
  // ResourceExhausted.
  //
  // `describe` gets the script and then the schedule before they run, in case that crashes.
  absl::Status Run(Choices& choices, StepCounts& counts,
                   absl::FunctionRef<void(const std::string&)> describe);

 private:
  absl::Status CompileAndRun(const PrimFunc& func, const LowerOptions& options, CallData& call);

  LowerOptions options_;
  ContextPtr context_;
  std::unique_ptr<VulkanRunner> vulkan_;
};

}  // namespace tenon::fuzz

#endif  // TENON_TESTS_FUZZ_FUZZ_CASE_H_
