#include "tenon/graph/onnx/model_text.h"

#include <cstdio>
#include <cstdlib>

#include "onnx/defs/parser.h"

namespace tenon::graph {

std::string ModelFromText(std::string_view text) {
  std::string whole(text);
  if (whole.find("opset_import") == std::string::npos)
    whole.insert(0, R"(<ir_version: 10, opset_import: ["": 23]>)");
  onnx::ModelProto model;
  if (const auto status = onnx::OnnxParser::Parse(model, whole.c_str()); !status.IsOK()) {
    std::fprintf(stderr, "%s\n", status.ErrorMessage().c_str());
    std::abort();
  }
  return model.SerializeAsString();
}

}  // namespace tenon::graph
