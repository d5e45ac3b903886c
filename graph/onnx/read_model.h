#ifndef TENON_GRAPH_ONNX_READ_MODEL_H_
#define TENON_GRAPH_ONNX_READ_MODEL_H_

#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "tenon/graph/graph.h"

namespace tenon::graph {

// Reads an ONNX file. Weights that lie beside it are mapped, and only from under its own folder.
absl::StatusOr<Model> ReadModel(const std::string& path);

// The same for a file's bytes, which can have no weights beside them. `name` is what errors call
// it.
absl::StatusOr<Model> ParseModel(std::string_view bytes, const std::string& name = "<model>");

// An error of a model's, with the file as its place.
absl::Status InModel(const std::string& name, const absl::Status& status);

}  // namespace tenon::graph

#endif  // TENON_GRAPH_ONNX_READ_MODEL_H_
