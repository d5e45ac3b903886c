#ifndef TENON_TESTS_ACCURACY_H_
#define TENON_TESTS_ACCURACY_H_

#include <span>
#include <utility>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "tenon/ir/semantics/argument.h"

namespace tenon {

// Runs a function of two tensors, In[2, n] and Out[n].
using MathsRunner = absl::FunctionRef<absl::Status(const PrimFunc&, std::span<const Argument>)>;

// Those that have a formula.
std::vector<Intrinsic> MathsFunctions();

// Has `run` work out a maths function for each pair of operands, which are variables in one loop.
std::vector<Scalar> EvaluateMaths(Intrinsic intrinsic, DataType type,
                                  const std::vector<std::pair<double, double>>& operands,
                                  MathsRunner run);

// Checks float32 and float64 results against the C library's long double: within 4 ULP, and right
// at zeros, infinities and NaN.
void ExpectAccurate(Intrinsic intrinsic, MathsRunner run);

}  // namespace tenon

#endif  // TENON_TESTS_ACCURACY_H_
