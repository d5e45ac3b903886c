#include "tenon/graph/onnx/import.h"

#include <cstddef>
#include <iterator>
#include <optional>
#include <tuple>
#include <variant>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "absl/status/status.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "tenon/graph/clean_up.h"
#include "tenon/graph/known_values.h"
#include "tenon/graph/onnx/library.h"
#include "tenon/graph/onnx/operator.h"
#include "tenon/graph/onnx/operators/operators.h"
#include "tenon/graph/onnx/read_model.h"
#include "tenon/graph/onnx/tensor_notes.h"
#include "tenon/graph/quantization.h"
#include "tenon/graph/rewrites.h"
#include "tenon/graph/sizes.h"
#include "tenon/graph/state.h"
#include "tenon/graph/summary.h"
#include "tenon/graph/types.h"
#include "tenon/ir/build.h"
#include "tenon/ir/data_type.h"
#include "tenon/ir/expr.h"
#include "tenon/ir/span.h"
#include "tenon/ir/stmt.h"
#include "tenon/support/diagnostic.h"
#include "tenon/support/lists.h"
#include "tenon/support/try.h"
#include "tenon/te/compute.h"
#include "tenon/te/lower.h"
#include "tenon/te/operation.h"
#include "tenon/te/ops/dimensions.h"
#include "tenon/te/state.h"
#include "tenon/te/tensor.h"
#include "tenon/te/to_prim_func.h"
#include "tenon/te/value.h"
#include "tenon/transforms/memory/clear_temporaries.h"

namespace tenon::graph {
namespace {

constexpr int kOldestOpset = 7;
// Functions and loops are unrolled, so a small file could otherwise become a graph of any size.
constexpr int64_t kMaxNodes = 200'000;
constexpr int kMaxNesting = 32;
// An integer tensor this small is worked out as soon as it is made, in case it becomes a shape.
constexpr int64_t kShapeSized = Operator::kMaxRank;

// Names each operator that has no definition, with one of its nodes.
absl::Status CheckOperators(const Model& model) {
  std::map<std::string, std::string> missing;
  std::vector<const Graph*> graphs = {&model.graph};
  absl::flat_hash_set<std::string> called;
  absl::Status status;
  for (size_t n = 0; n < graphs.size(); ++n) {
    ForEachNode(*graphs[n], [&](const Node& node) {
      if (const auto function = model.functions.find(node.op); function != model.functions.end()) {
        if (called.insert(node.op).second) graphs.push_back(&function->second.body);
      } else if (FindDefinition(node.op) == nullptr && !onnx_library::HasBody(node)) {
        missing.try_emplace(node.op, Describe(node));
      } else if (const Definition* own = FindDefinition(node.op);
                 own != nullptr && own->signature) {
        return;
      } else if (node.opset > onnx_library::LatestOpset() ||
                 (node.opset < kOldestOpset && !IsUnchangedSinceFirstOpset(node.op))) {
        status.Update(Refusal(Describe(node), " is of opset ", node.opset,
                              ", but Tenon reads opsets ", kOldestOpset, " to ",
                              onnx_library::LatestOpset()));
      }
    });
  }
  if (missing.empty()) return status;
  const auto print = [](std::string* out, const auto& each) {
    absl::StrAppend(out, "\n  ", Printable(each.first), ", as in ", each.second);
  };
  return ErrorAt({},
                 absl::StrCat("the model has ", missing.size(),
                              " operator(s) that Tenon lacks:", absl::StrJoin(missing, "", print)));
}

// The values of one graph or one call of a function.
struct Scope {
  const Graph& graph;
  const Scope* outer;           // Of a subgraph.
  const Attributes& of_caller;  // In a function.
  std::string caller;  // The name of its stages, if this is the body of a standard operator.
  int depth;
  absl::flat_hash_map<std::string, te::Tensor> values;
};

class Importer {
 public:
  Importer(const Model& model, const ImportOptions& options) : model_(model), options_(options) {}

  // Makes the tensor expressions for the outputs.
  absl::Status Run() {
    const Graph& graph = model_.graph;
    const Attributes none;
    Scope scope{graph, nullptr, none, "", 0};
    for (const Port& port : graph.inputs) {
      if (!graph.constants.contains(port.name))
        args_.emplace_back(scope.values[port.name] = inputs_[port.name] =
                               TENON_TRY(InputFor(port)));
    }
    for (const auto& [output, input] : options_.state) notes_.AddState(inputs_.at(input));
    for (const auto& [name, value] : options_.dimensions) {
      if (!used_dimensions_.contains(name))
        return ErrorAt(Diagnostic::kBadUsage, {},
                       absl::StrCat("-D", name, ": no input has a dimension of that name"));
    }
    if (graph.outputs.empty()) return Refusal("the model has no output");
    const te::Tensors outputs = TENON_TRY(RunNodes(scope));
    for (size_t n = 0; n < outputs.size(); ++n) TENON_TRY(AddOutput(graph.outputs[n], outputs[n]));
    return absl::OkStatus();
  }

  absl::StatusOr<PrimFunc> Lower() const {
    PrimFunc func = TENON_TRY(te::Lower(args_, options_.name, bindings_, states_));
    func.directives.is_model = true;
    return func.WithBody(Seq({Seq(sizes_.checks()), func.body}));
  }

  const Sizes& sizes() const { return sizes_; }

  InputDependence dependence() const {
    InputDependence found{has_open_shape_};
    for (const auto& [name, input] : inputs_) {
      if (known_.WasAskedFor(input)) found.on_values.insert(name);
    }
    return found;
  }

 private:
  absl::Status AddOutput(const Port& port, const te::Tensor& value) {
    const std::string who = absl::StrCat("the output '", Printable(port.name), "'");
    const ElementType type = notes_.TypeOf(value);
    if (port.type != ElementType::kUnknown && port.type != type)
      return Refusal(who, " is declared as ", NameOf(port.type), ", but is ", NameOf(type));
    if (NarrowBitsOf(type) > 0) return Refusal(who, ": Tenon has no arguments of ", NameOf(type));
    const auto state = options_.state.find(port.name);
    const te::Tensor* before = state != options_.state.end() ? &inputs_.at(state->second) : nullptr;
    const te::Shape shape = before != nullptr ? before->shape() : value.shape();
    if (before != nullptr &&
        !Fits(value, *before, absl::StrCat(who, ", which as a state must have its input's shape")))
      return Refusal(who, " is ", te::Describe(*value.producer()),
                     ", so it cannot take the place of '", Printable(state->second), "', which is ",
                     te::Describe(*before->producer()));
    const bool is_own = !std::holds_alternative<te::Input>(value.operation()->kind) &&
                        absl::c_equal(shape, value.shape(), te::ops::IsSame) &&
                        taken_.insert(value.producer()).second;
    const te::Tensor output =
        is_own ? value
               : te::Compute(
                     shape, [&](const te::Indices& i) { return value(i); }, Printable(port.name));
    if (before != nullptr) {
      states_.push_back({*before, output});
      return absl::OkStatus();
    }
    bindings_.push_back({output, Buffer({port.name, output.dtype(), output.producer()->shape()})});
    args_.emplace_back(output);
    return CheckLength(bindings_.back().buffer);
  }

  // Whether some calls give the two one type and shape. The others are then refused.
  bool Fits(const te::Tensor& after, const te::Tensor& before, std::string_view who) {
    return after.dtype() == before.dtype() &&
           absl::c_equal(after.shape(), before.shape(),
                         [&](const te::Value& a, const te::Value& b) {
                           return sizes_.RequireSame(a, b, who).ok();
                         });
  }

  absl::StatusOr<te::Tensor> InputFor(const Port& port) {
    const std::string who = absl::StrCat("the input '", Printable(port.name), "'");
    if (!port.other_kind.empty())
      return Refusal(who, " is a ", port.other_kind, ", but Tenon has only tensors");
    const absl::StatusOr<DataType> dtype = DataTypeOf(port.type);
    if (!dtype.ok()) return Refusal(who, ": ", dtype.status().message());
    const auto given = options_.inputs.find(port.name);
    const bool is_given = given != options_.inputs.end();
    has_open_shape_ |= !port.shape;
    if (!port.shape && !is_given)
      return Refusal(who, " has no shape in the model, so it must be given");
    te::Shape shape;
    for (const Dimension& dimension : port.shape.value_or(std::vector<Dimension>())) {
      const auto* name = std::get_if<std::string>(&dimension);
      shape.push_back(
          name == nullptr
              ? std::get<int64_t>(dimension)
              : ExtentOf(name->empty() ? absl::StrCat(port.name, ".", shape.size()) : *name));
    }
    if (is_given) shape.assign(given->second.shape.begin(), given->second.shape.end());
    if (shape.size() > Operator::kMaxRank)
      return Refusal(who, " has more than ", Operator::kMaxRank, " dimensions");
    te::Tensor input = te::Placeholder(shape, *dtype, port.name);
    if (!input.status().ok()) return Refusal(who, ": ", DiagnosticsOf(input.status())[0].message);
    TENON_TRY(CheckLength(Buffer({Printable(port.name), *dtype, input.producer()->shape()})));
    if (is_given) known_.Assume(input, Table(given->second.owner, given->second.bytes));
    return input;
  }

  te::Value ExtentOf(const std::string& dimension) {
    used_dimensions_.insert(dimension);
    const auto fixed = options_.dimensions.find(dimension);
    has_open_shape_ |= fixed == options_.dimensions.end();
    return fixed != options_.dimensions.end() ? fixed->second : sizes_.Named(dimension);
  }

  // A loop's body meets its weights once in each iteration, and they must stay the same tensors.
  absl::StatusOr<te::Tensor> ConstantFor(const Array& array, const std::string& name) {
    const std::tuple key(static_cast<const void*>(array.bytes.data()), array.type, array.shape);
    if (!constants_.contains(key))
      notes_.SetType(constants_[key] = TENON_TRY(TensorOf(array, name)), array.type);
    return constants_[key];
  }

  // Null for an input of a function that its caller has left out.
  absl::StatusOr<std::optional<te::Tensor>> Find(const Scope& start, const std::string& name) {
    for (const Scope* scope = &start; scope != nullptr && !name.empty(); scope = scope->outer) {
      if (const auto found = scope->values.find(name); found != scope->values.end())
        return found->second;
      if (const auto found = scope->graph.constants.find(name);
          found != scope->graph.constants.end())
        return TENON_TRY(ConstantFor(found->second, name));
      if (absl::c_any_of(scope->graph.inputs,
                         [&](const Port& input) { return input.name == name; }))
        return std::nullopt;
    }
    if (name.empty()) return std::nullopt;
    return Refusal("nothing before it gives '", Printable(name), "' a value");
  }

  Outputs RunGraph(Scope scope, const std::vector<std::optional<te::Tensor>>& inputs) {
    if (scope.depth > kMaxNesting)
      return Refusal("functions and subgraphs nest more than ", kMaxNesting, " deep");
    if (inputs.size() > scope.graph.inputs.size())
      return Refusal("its body takes ", scope.graph.inputs.size(), " input(s), but is given ",
                     inputs.size());
    for (size_t n = 0; n < inputs.size(); ++n) {
      if (inputs[n]) scope.values[scope.graph.inputs[n].name] = *inputs[n];
    }
    return RunNodes(scope);
  }

  Outputs RunNodes(Scope& scope) {
    for (const Node& node : scope.graph.nodes) {
      const absl::Status status = Add(node, scope);
      if (status.ok()) continue;
      // The nodes of a standard operator's body mean nothing to the model's author.
      return EditDiagnostics(status, [&](Diagnostic& each) {
        if (scope.caller.empty()) each.message = absl::StrCat(Describe(node), ": ", each.message);
      });
    }
    te::Tensors outputs;
    for (const Port& port : scope.graph.outputs) {
      // A standard operator's body leaves out the outputs that its node does.
      const absl::StatusOr<std::optional<te::Tensor>> output = Find(scope, port.name);
      outputs.push_back(output.ok() && *output
                            ? **output
                            : te::Tensor::Mistake(output.ok() ? Refusal("an output has no value")
                                                              : output.status()));
      if (scope.caller.empty()) TENON_TRY(outputs.back().status());
    }
    return outputs;
  }

  absl::Status Add(Node node, Scope& scope) {
    if (++nodes_ > kMaxNodes)
      return Refusal("with its functions and loops unrolled, the model has more than ", kMaxNodes,
                     " nodes");
    for (auto entry = node.attributes.begin(); entry != node.attributes.end();) {
      const auto* reference = std::get_if<AttributeOfCaller>(&entry->second);
      const auto given =
          reference != nullptr ? scope.of_caller.find(reference->name) : scope.of_caller.end();
      if (given != scope.of_caller.end()) entry->second = given->second;
      entry = reference != nullptr && given == scope.of_caller.end() ? node.attributes.erase(entry)
                                                                     : std::next(entry);
    }
    const te::Tensors outputs = TENON_TRY(OutputsOf(
        node,
        TENON_TRY(TryMap(node.inputs, [&](const std::string& name) { return Find(scope, name); })),
        scope));
    for (size_t n = 0; n < node.outputs.size(); ++n) {
      if (node.outputs[n].empty()) continue;
      if (n >= outputs.size())
        return Refusal("Tenon does not give its output ", n, ", '", Printable(node.outputs[n]),
                       "'");
      const te::Tensor& output = scope.values[node.outputs[n]] = outputs[n];
      TENON_TRY(output.status());
      if (output.rank() > Operator::kMaxRank)
        return Refusal("a tensor can have at most ", Operator::kMaxRank, " dimensions");
      TENON_TRY(CheckLength(
          Buffer({Printable(node.outputs[n]), output.dtype(), output.producer()->shape()})));
      if (!output.dtype().is_float() &&
          AsInt(te::ops::CountOf(output.shape()).expr()).value_or(kMaxSize) <= kShapeSized)
        known_.ElementsOf(output, false);
    }
    return absl::OkStatus();
  }

  Outputs OutputsOf(Node& node, const std::vector<std::optional<te::Tensor>>& inputs,
                    const Scope& scope) {
    if (const auto own = model_.functions.find(node.op); own != model_.functions.end()) {
      node.attributes.insert(own->second.defaults.begin(), own->second.defaults.end());
      return RunGraph({own->second.body, nullptr, node.attributes, "", scope.depth + 1}, inputs);
    }
    const Definition* definition = FindDefinition(node.op);
    if (definition == nullptr && !onnx_library::HasBody(node))
      return Refusal("Tenon lacks the operator ", Printable(node.op));
    const auto types = Map(inputs, [&](const auto& input) {
      return input ? notes_.TypeOf(*input) : ElementType::kUnknown;
    });
    const bool has_schema = definition == nullptr || !definition->signature;
    if (!has_schema) TENON_TRY(definition->signature->Check(node, types));
    const auto [standard, error] =
        has_schema ? onnx_library::CheckAndDefine(node, types, /*with_body=*/definition == nullptr)
                   : onnx_library::Result<Function>();
    if (!error.empty()) return Refusal(Printable(error));
    node.attributes.insert(standard.defaults.begin(), standard.defaults.end());

    const std::string own_name =
        Printable(node.name.empty() && !node.outputs.empty() ? node.outputs[0] : node.name);
    const std::string name =
        scope.caller.empty() ? own_name : absl::StrCat(scope.caller, "_", node.op);
    if (definition == nullptr)
      return RunGraph(
          {standard.body, nullptr, node.attributes, name.empty() ? node.op : name, scope.depth + 1},
          inputs);
    const auto run_graph = [&](const Graph& graph, const te::Tensors& given) -> Outputs {
      if (given.size() != graph.inputs.size())
        return Refusal("its body takes ", graph.inputs.size(), " input(s), but is given ",
                       given.size());
      ++nodes_;
      return RunGraph({graph, &scope, scope.of_caller, scope.caller, scope.depth + 1},
                      {given.begin(), given.end()});
    };
    te::Tensors outputs =
        TENON_TRY(definition->define({node, name, inputs, sizes_, known_, notes_, run_graph,
                                      options_.strict_fp, options_.allows_winograd}));
    // The standard lets only conversions change a narrow integer. Other operators just move it.
    if (!types.empty() && NarrowBitsOf(types[0]) > 0 && !node.op.starts_with("Cast") &&
        !outputs.empty() && outputs[0].dtype() == inputs[0]->dtype())
      notes_.SetType(outputs[0], types[0]);
    return outputs;
  }

  const Model& model_;
  const ImportOptions& options_;
  Sizes sizes_;
  KnownValues known_{sizes_};
  TensorNotes notes_;
  std::vector<te::Arg> args_;
  std::vector<te::Binding> bindings_;
  std::vector<te::State> states_;
  absl::flat_hash_set<ProducerRef> taken_;  // The tensors that are outputs already.
  absl::flat_hash_set<std::string> used_dimensions_;
  std::map<std::tuple<const void*, ElementType, std::vector<int64_t>>, te::Tensor> constants_;
  std::map<std::string, te::Tensor> inputs_;
  bool has_open_shape_ = false;
  int64_t nodes_ = 0;
};

// Checks a value against its port, and notes the dimensions that it decides.
absl::Status CheckGiven(const std::string& name, const Array& value, const Graph& graph,
                        const ImportOptions& asked, ImportOptions& completed) {
  const auto port =
      absl::c_find_if(graph.inputs, [&](const Port& each) { return each.name == name; });
  if (port == graph.inputs.end())
    return ErrorAt(Diagnostic::kBadUsage, {},
                   absl::StrCat("the model has no input '", Printable(name), "'"));
  const std::string problem =
      absl::StrCat("the input '", Printable(name), "' is given as ", NameOf(value.type), "[",
                   absl::StrJoin(value.shape, ", "), "], but ");
  if (port->type != value.type)
    return Refusal(problem, "must be ",
                   port->other_kind.empty() ? NameOf(port->type) : "a " + port->other_kind);
  if (!port->shape) return absl::OkStatus();
  if (port->shape->size() != value.shape.size())
    return Refusal(problem, "must have ", port->shape->size(), " dimension(s)");
  for (size_t d = 0; d < value.shape.size(); ++d) {
    const auto* named = std::get_if<std::string>(&(*port->shape)[d]);
    if (named != nullptr && named->empty()) continue;
    const int64_t wanted = named == nullptr ? std::get<int64_t>((*port->shape)[d])
                           : asked.dimensions.contains(*named) ? asked.dimensions.at(*named)
                                                               : value.shape[d];
    if (wanted != value.shape[d]) return Refusal(problem, "its dimension ", d, " must be ", wanted);
    if (named != nullptr && asked.inputs.contains(name))
      completed.dimensions.try_emplace(*named, wanted);
  }
  return absl::OkStatus();
}

// A named dimension that can have only one value, as the depth of a cache's rows, is better known
// from the start. So the import starts again when it has found any.
absl::StatusOr<PrimFunc> ImportGraph(const Model& model, ImportOptions options,
                                     InputDependence* dependence) {
  while (true) {
    Importer importer(model, options);
    const absl::Status status = importer.Run();
    if (dependence != nullptr) *dependence = importer.dependence();
    TENON_TRY(status);
    if (importer.sizes().fixed().empty()) return importer.Lower();
    options.dimensions.insert(importer.sizes().fixed().begin(), importer.sizes().fixed().end());
  }
}

absl::StatusOr<PrimFunc> ImportUnplaced(Model& model, const ImportOptions& options,
                                        InputDependence* dependence) {
  Graph& graph = model.graph;
  ImportOptions completed = options;
  for (const auto* given : {&options.inputs, &options.constants}) {
    for (const auto& [name, value] : *given)
      TENON_TRY(CheckGiven(name, value, graph, options, completed));
  }
  // A weight that is listed among the inputs too is a default, which a given value replaces.
  for (const auto& [name, value] : options.inputs) graph.constants.erase(name);
  for (const auto& [name, value] : options.constants) graph.constants[name] = value;
  std::erase_if(graph.inputs,
                [&](const Port& input) { return graph.constants.contains(input.name); });

  completed.state = TENON_TRY(ExpandState(options.state, graph));
  TENON_TRY(SortAndPrune(graph));
  ExpandQuantizedOperators(graph);
  TENON_TRY(CheckOperators(model));
  MergeEqualValues(graph);
  if (!options.strict_fp) {
    TENON_TRY(SortAndPrune(graph));
    RewriteMathematically(graph);
    MultiplyInIntegers(graph);
  }
  TENON_TRY(SortAndPrune(graph));
  return ImportGraph(model, completed, dependence);
}

}  // namespace

absl::StatusOr<PrimFunc> Import(Model model, const ImportOptions& options,
                                InputDependence* dependence) {
  absl::StatusOr<PrimFunc> func = ImportUnplaced(model, options, dependence);
  return func.ok() ? func : InModel(options.file, func.status());
}

}  // namespace tenon::graph
