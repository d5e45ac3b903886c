#ifndef TENON_GRAPH_ONNX_IMPORT_H_
#define TENON_GRAPH_ONNX_IMPORT_H_

#include <cstdint>
#include <map>
#include <set>
#include <string>

#include "absl/status/statusor.h"
#include "tenon/graph/graph.h"
#include "tenon/graph/state.h"
#include "tenon/ir/function.h"

namespace tenon::graph {

struct ImportOptions {
  std::string name = "model";    // Of the function.
  std::string file = "<model>";  // What errors call the model.
  std::map<std::string, int64_t>
      dimensions;                          // Values for named dimensions. The others stay symbolic.
  std::map<std::string, Array> constants;  // Inputs that become weights.
  // The inputs of the one call that the function is for. It is made for their shapes, and for the
  // values of those that decide a shape.
  std::map<std::string, Array> inputs;
  bool strict_fp = false;  // Leaves out the rewrites that change how floats round.
  // Lets a convolution take fewer products and up to four times the weights, where a CPU would
  // gain.
  bool allows_winograd = true;
  // Outputs that take the place of inputs, as a cache's do. Each such input is updated in place,
  // and its output is no argument. ExpandState says what a `*` in these names means.
  StateNames state;
};

// What ImportOptions::inputs can change about an import.
struct InputDependence {
  bool on_shapes = false;           // Some input's shape is not fixed.
  std::set<std::string> on_values;  // The inputs whose values were asked for, to decide a shape.
};

// A function of the model's inputs and then its outputs, by their own names, for tenon::Compile. It
// holds the weights, which it shares with `model`. docs/models.md lists the operators.
// `dependence` is filled in even if the import fails, as far as that came.
absl::StatusOr<PrimFunc> Import(Model model, const ImportOptions& options = {},
                                InputDependence* dependence = nullptr);

}  // namespace tenon::graph

#endif  // TENON_GRAPH_ONNX_IMPORT_H_
