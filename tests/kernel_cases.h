#ifndef TENON_TESTS_KERNEL_CASES_H_
#define TENON_TESTS_KERNEL_CASES_H_

#include <string>
#include <vector>

#include "tenon/ir/function.h"
#include "tenon/ir/script/parser.h"

namespace tenon {

struct KernelCase {
  std::string kernel;
  Definitions sizes;
};

// Every kernel of the benchmark at odd sizes, so that every loop has a tail.
std::vector<KernelCase> KernelCases();

// Requires: //benchmarks:kernels among the test's data.
PrimFunc ReadKernel(const std::string& kernel, const Definitions& sizes);

}  // namespace tenon

#endif  // TENON_TESTS_KERNEL_CASES_H_
