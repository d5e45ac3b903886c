#include "tenon/driver/cli/model_file.h"

#include <cstdint>
#include <filesystem>
#include <memory>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/status/status.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "tenon/driver/cli/overwrites.h"
#include "tenon/driver/cli/values.h"
#include "tenon/driver/data/tensor.h"
#include "tenon/graph/graph.h"
#include "tenon/graph/onnx/import.h"
#include "tenon/graph/onnx/read_model.h"
#include "tenon/graph/summary.h"
#include "tenon/graph/types.h"
#include "tenon/ir/build.h"
#include "tenon/ir/data_type.h"
#include "tenon/ir/expr.h"
#include "tenon/support/lists.h"
#include "tenon/support/try.h"

namespace tenon::cli {
namespace {

// Splits each NAME=VALUE after the longest of the ports' names that it starts with.
absl::Status SplitByPorts(const std::vector<graph::Port>& ports, std::string_view flag,
                          Options::Pairs& pairs) {
  for (const auto& [start, rest] : std::exchange(pairs, {})) {
    const std::string whole = absl::StrCat(start, "=", rest);
    std::string name = start;
    for (const graph::Port& port : ports) {
      if (port.name.size() > name.size() && whole.starts_with(port.name + "=")) name = port.name;
    }
    pairs.emplace(name, whole.substr(name.size() + 1));
  }
  return CheckPairs(flag, pairs);
}

absl::StatusOr<graph::Model> ReadModelFile(Options& options) {
  if (!options.function.empty()) return UsageError("--func is for scripts, not for models");
  graph::Model model = TENON_TRY(graph::ReadModel(options.file));
  TENON_TRY(SplitByPorts(model.graph.inputs, "--in", options.inputs));
  TENON_TRY(SplitByPorts(model.graph.inputs, "--const", options.constants));
  TENON_TRY(SplitByPorts(model.graph.outputs, "--state", options.state));
  TENON_TRY(
      SplitByPorts(Joined(model.graph.outputs, model.graph.inputs), "--out", options.outputs));
  TENON_TRY(CheckOverwrites(options, model.weight_files));
  return model;
}

// Null if the model has no such input.
const graph::Port* FindInput(const graph::Model& model, const std::string& name) {
  const auto found = absl::c_find_if(model.graph.inputs,
                                     [&](const graph::Port& port) { return port.name == name; });
  return found != model.graph.inputs.end() ? &*found : nullptr;
}

absl::StatusOr<Tensor> ReadTensorFor(const graph::Port& port, const std::string& text) {
  // Import refuses a type that Tenon lacks, and a value that does not fit its port.
  const DataType dtype = graph::DataTypeOf(port.type).value_or(kFloat32);
  const std::vector<Expr> shape(port.shape ? port.shape->size() : 0, Index(1));
  Tensor tensor = std::get<Tensor>(
      TENON_TRY(ReadValue({Var(port.name, kHandle), Buffer({port.name, dtype, shape})}, text)));
  if (dtype == kBFloat16 && tensor.dtype() == kUInt16)
    return std::move(tensor).Reinterpreted(dtype);
  return tensor;
}

graph::Array ArrayAt(const Tensor& tensor, std::shared_ptr<const void> owner) {
  return {graph::ElementTypeOf(tensor.dtype()),
          tensor.shape(),
          std::move(owner),
          {tensor.data(), static_cast<size_t>(tensor.size() * tensor.dtype().bytes())}};
}

// An object file or a schedule is made for the model with its named dimensions left open.
bool CompilesForItsInputs(const Options& options) {
  return (options.command == Command::kRun || options.command == Command::kBench) &&
         options.built.empty() && (options.schedule == "auto" || options.schedule == "none");
}

}  // namespace

absl::StatusOr<std::string> SummarizeModelFile(const Options& options) {
  Options unread = options;
  return graph::Summarize(TENON_TRY(ReadModelFile(unread)));
}

absl::StatusOr<PrimFunc> ImportModelFile(Options& options, CallData::Given& inputs,
                                         CompileLog& log) {
  graph::Model model =
      TENON_TRY(log.times.Measure("parse", [&] { return ReadModelFile(options); }));
  graph::ImportOptions asked{.name = std::filesystem::path(options.file).stem(),
                             .file = options.file,
                             .strict_fp = options.strict_fp,
                             .allows_winograd = options.target != "vulkan" && options.gpu.empty()};
  for (const auto& [output, input] : options.state) {
    if (!asked.state.emplace(output, input).second)
      return UsageError(absl::StrCat("--state names '", output, "' twice"));
  }
  for (const auto& [name, text] : options.definitions) {
    if (int64_t& value = asked.dimensions[name]; !absl::SimpleAtoi(text, &value) || value < 0)
      return UsageError(absl::StrCat("-D", name, " takes an extent, not '", text, "'"));
  }
  for (const auto& [name, text] : options.constants) {
    const graph::Port* port = FindInput(model, name);
    if (port == nullptr) return UsageError(absl::StrCat("--const: there is no input '", name, "'"));
    const auto tensor = std::make_shared<const Tensor>(TENON_TRY(ReadTensorFor(*port, text)));
    asked.constants[name] = ArrayAt(*tensor, tensor);
  }
  for (const auto& [name, text] : options.inputs) {
    if (asked.constants.contains(name))
      return UsageError(absl::StrCat("both --in and --const name '", name, "'"));
    const graph::Port* port = FindInput(model, name);
    if (port == nullptr || !CompilesForItsInputs(options)) continue;
    const CallData::Item& item =
        inputs.emplace(name, TENON_TRY(ReadTensorFor(*port, text))).first->second;
    asked.inputs[name] = ArrayAt(std::get<Tensor>(item), nullptr);
  }
  return log.times.Measure("import", [&] { return graph::Import(std::move(model), asked); });
}

}  // namespace tenon::cli
