#ifndef TENON_TESTS_CONFORMANCE_CASES_H_
#define TENON_TESTS_CONFORMANCE_CASES_H_

#include <string>
#include <vector>

#include "tenon/driver/call.h"
#include "tenon/ir/function.h"

namespace tenon {

// The interpreter, the constant folder, the CPU and Vulkan must agree with the manual, and so with
// each other.
struct ConformanceCase {
  CallData Inputs() const;
  // Whether its expected text rests on infinities, NaN or the sign of zero, which a GPU may not
  // keep.
  bool NeedsSpecialValues() const;
  // Says how a call's results are wrong, or else nothing.
  std::string Fault(const CallData& results, bool is_from_vulkan) const;

  std::string name;
  PrimFunc func;
  // The outputs, as OutputText gives them.
  std::string expected;
  // Or else what each row of the outputs computes, for which the interpreter's bits are right. Then
  // it is to be compiled as it is written, and with strict floats.
  std::vector<std::string> operations;
};

std::vector<ConformanceCase> ConformanceCases();

}  // namespace tenon

#endif  // TENON_TESTS_CONFORMANCE_CASES_H_
