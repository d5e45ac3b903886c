#include "tenon/python/native/function.h"

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "nanobind/stl/map.h"
#include "nanobind/stl/set.h"
#include "nanobind/stl/string.h"
#include "nanobind/stl/vector.h"
#include "tenon/driver/constants.h"
#include "tenon/driver/data/resident_tensor.h"
#include "tenon/driver/read_script.h"
#include "tenon/graph/graph.h"
#include "tenon/graph/onnx/import.h"
#include "tenon/graph/onnx/read_model.h"
#include "tenon/graph/state.h"
#include "tenon/graph/types.h"
#include "tenon/ir/data_type.h"
#include "tenon/ir/script/parser.h"
#include "tenon/ir/semantics/entry_checks.h"
#include "tenon/python/native/array.h"
#include "tenon/python/native/errors.h"
#include "tenon/python/native/gil.h"
#include "tenon/python/native/job.h"
#include "tenon/support/files.h"
#include "tenon/support/lists.h"
#include "tenon/support/try.h"

namespace tenon::python {
namespace {

namespace nb = nanobind;

// All of them are in this process.
using Arrays = std::map<std::string, Array>;

std::string StringOf(const nb::bytes& bytes) { return {bytes.c_str(), bytes.size()}; }

// Reading turns a returned value into a last argument, so only the script as written tells.
absl::StatusOr<bool> ReturnsValue(const PrimFunc& func, const std::string& text,
                                  const std::string& name, const Definitions& defines,
                                  const std::string& function) {
  if (func.params.empty() || !func.params.back().name().starts_with("result")) return false;
  const Module written = TENON_TRY(ParseScript(text, name, defines, function));
  return TENON_TRY(SelectFunction(written, func.name)).result != kVoid;
}

Function ReadFunction(const nb::bytes& text, const std::string& name, const Definitions& defines,
                      const std::string& function, const Arrays& arrays) {
  return OrRaise(InJob([=, text = StringOf(text)](const IsCancelled&) -> absl::StatusOr<Function> {
    PrimFunc func = TENON_TRY(SelectFunction(TENON_TRY(ReadScript(text, name, defines, function))));
    const bool returns = TENON_TRY(ReturnsValue(func, text, name, defines, function));
    Constants constants;
    for (const auto& [key, array] : arrays) constants[key] = array.tensor->get();
    return Function{TENON_TRY(WithConstants(func, constants, std::make_shared<Arrays>(arrays))),
                    false, returns};
  }));
}

std::map<std::string, graph::Array> AsGraphArrays(const Arrays& arrays) {
  std::map<std::string, graph::Array> converted;
  for (const auto& [name, array] : arrays) {
    const DLTensor* tensor = array.tensor->get();
    const std::optional<DataType> dtype = DataType::FromName(NameOfType(tensor->dtype));
    if (!dtype) Refuse("argument '", name, "' cannot have dtype ", NameOfType(tensor->dtype));
    converted[name] = {graph::ElementTypeOf(*dtype),
                       {tensor->shape, tensor->shape + tensor->ndim},
                       array.tensor,
                       OrRaise(BytesOf(tensor, name))};
  }
  return converted;
}

// A model that has been read, and what errors call it.
struct Graph {
  std::shared_ptr<const graph::Model> model;
  std::string file;
};

template <class Read>
Graph ReadGraph(const std::string& file, Read read) {
  return {std::make_shared<graph::Model>(OrRaise(InJob(std::move(read)))), file};
}

// Those that a call returns, which a state's is not.
std::vector<std::string> OutputsOf(const Graph& graph, const graph::StateNames& patterns) {
  const graph::Graph& main = graph.model->graph;
  const graph::StateNames state = OrRaise(graph::ExpandState(patterns, main));
  return Without(Map(main.outputs, &graph::Port::name),
                 [&](const std::string& name) { return state.contains(name); });
}

// Gives the function and the inputs whose values it is made for. Where there are no `inputs` and
// the model cannot be imported without them, the function is None.
nb::tuple ImportGraph(const Graph& graph, const std::map<std::string, int64_t>& dimensions,
                      const Arrays& constants, const graph::StateNames& state, const Arrays& inputs,
                      bool strict_fp, bool is_for_vulkan) {
  const graph::ImportOptions options{.file = graph.file,
                                     .dimensions = dimensions,
                                     .constants = AsGraphArrays(constants),
                                     .inputs = AsGraphArrays(inputs),
                                     .strict_fp = strict_fp,
                                     .allows_winograd = !is_for_vulkan,
                                     .state = state};
  auto [func, dependence] = InJob([graph, options](const IsCancelled&) {
    graph::InputDependence found;
    absl::StatusOr<PrimFunc> imported = graph::Import(*graph.model, options, &found);
    return std::pair(std::move(imported), std::move(found));
  });
  if (absl::IsInvalidArgument(func.status()) && inputs.empty() &&
      (dependence.on_shapes || !dependence.on_values.empty()))
    return nb::make_tuple(nb::none(), dependence.on_values);
  return nb::make_tuple(Function{OrRaise(std::move(func)), true, OutputsOf(graph, state).size()},
                        dependence.on_values);
}

std::vector<std::string> InputsOf(const Graph& graph) {
  const graph::Graph& main = graph.model->graph;
  return Without(Map(main.inputs, &graph::Port::name),
                 [&](const std::string& name) { return main.constants.contains(name); });
}

}  // namespace

void DefineFunction(nb::module_& module) {
  const nb::class_<Function> function(module, "Function");
  module.def("read_function", ReadFunction);
  module.def("read_script_file", [](const nb::bytes& path) {
    const std::string text = OrRaise(ReadFile(StringOf(path), kMaxScriptBytes));
    return nb::bytes(text.data(), text.size());
  });

  nb::class_<Graph>(module, "Graph")
      .def_static("read",
                  [](const nb::bytes& path) {
                    const std::string file = StringOf(path);
                    return ReadGraph(file,
                                     [file](const IsCancelled&) { return graph::ReadModel(file); });
                  })
      .def_static("parse",
                  [](const nb::bytes& bytes) {
                    return ReadGraph("<model>", [copy = StringOf(bytes)](const IsCancelled&) {
                      return graph::ParseModel(copy);
                    });
                  })
      .def_prop_ro("inputs", InputsOf)
      .def("outputs", OutputsOf)
      .def("to_function", ImportGraph);
}

}  // namespace tenon::python
