#ifndef TENON_TESTS_MODELS_H_
#define TENON_TESTS_MODELS_H_

#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "tenon/graph/onnx/import.h"
#include "tenon/ir/function.h"
#include "tenon/tests/backends.h"

namespace tenon::graph {

// Imports a model in ONNX's textual syntax; see ModelFromText.
absl::StatusOr<PrimFunc> ImportText(std::string_view text, const ImportOptions& options = {});

// The elements of each output, in row-major order.
using Results = std::vector<std::vector<double>>;

// Runs a model whose inputs have values, as in `g (float[2] x = {1, 2}) => (float[2] y) {...}`. In
// the interpreter, on this CPU and on Vulkan, it must give the declared shapes and these results.
void ExpectResults(Backends& backends, std::string_view text, const Results& expected);

}  // namespace tenon::graph

#endif  // TENON_TESTS_MODELS_H_
