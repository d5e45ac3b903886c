#include "tenon/graph/onnx/library.h"

#include <algorithm>
#include <charconv>
#include <climits>
#include <cstddef>
#include <locale>
#include <map>
#include <memory>
#include <optional>
#include <stdexcept>
#include <tuple>
#include <utility>
#include <variant>

#include "onnx/defs/schema.h"
#include "onnx/onnx_pb.h"

namespace tenon::graph::onnx_library {
namespace {

// The library reports mistakes by exceptions, so this file does too. None leaves it.
[[noreturn]] void Refuse(const std::string& message) { throw std::runtime_error(message); }

template <class Work>
auto Catching(Work work) -> Result<decltype(work())> {
  try {
    return {work()};
  } catch (const std::bad_alloc&) {
    return {{}, "it does not fit in memory"};
  } catch (const std::exception& error) {
    return {{}, error.what()};
  }
}

// 0 for a type that Tenon lacks.
int BytesOf(ElementType type) {
  if (NarrowBitsOf(type) > 0) return 1;
  constexpr int kBytes[] = {0, 4, 1, 1, 2, 2, 4, 8, 0, 1, 2, 8, 4, 8, 0, 0, 2};
  return static_cast<uint32_t>(type) < std::size(kBytes) ? kBytes[static_cast<int>(type)] : 0;
}

// The low `bytes` of each number of a list.
template <class List>
std::string Packed(const List& numbers, int bytes) {
  std::string packed;
  for (const auto number : numbers) packed.append(reinterpret_cast<const char*>(&number), bytes);
  return packed;
}

std::string TakeBytes(onnx::TensorProto& tensor, ElementType type) {
  if (tensor.has_raw_data()) return std::move(*tensor.mutable_raw_data());
  if (type == ElementType::kFloat32) return Packed(tensor.float_data(), 4);
  if (type == ElementType::kFloat64) return Packed(tensor.double_data(), 8);
  if (type == ElementType::kInt64) return Packed(tensor.int64_data(), 8);
  if (type == ElementType::kUInt32 || type == ElementType::kUInt64)
    return Packed(tensor.uint64_data(), BytesOf(type));
  return Packed(tensor.int32_data(), BytesOf(type));
}

std::string NameOfOperator(const std::string& domain, const std::string& op,
                           const std::string& overload) {
  return (domain.empty() || domain == "ai.onnx" ? op : domain + "." + op) +
         (overload.empty() ? "" : ":" + overload);
}

Port PortOf(const onnx::ValueInfoProto& info) {
  const onnx::TypeProto& type = info.type();
  Port port{info.name(), static_cast<ElementType>(type.tensor_type().elem_type())};
  port.other_kind = type.has_sequence_type()        ? "sequence"
                    : type.has_optional_type()      ? "optional"
                    : type.has_map_type()           ? "map"
                    : type.has_sparse_tensor_type() ? "sparse tensor"
                                                    : "";
  if (!type.tensor_type().has_shape()) return port;
  port.shape.emplace();
  for (const auto& dimension : type.tensor_type().shape().dim())
    port.shape->push_back(dimension.has_dim_value() && dimension.dim_value() >= 0
                              ? Dimension(dimension.dim_value())
                          : dimension.dim_param() == "?" ? ""
                                                         : dimension.dim_param());
  return port;
}

// Takes the weights out of what it converts, and so does not copy them.
class Converter {
 public:
  template <class Imports>
  Converter(const Imports& imports, ReadExternal read_external)
      : read_external_(std::move(read_external)) {
    for (const auto& each : imports)
      opsets_[each.domain() == "ai.onnx" ? "" : each.domain()] =
          std::clamp<int64_t>(each.version(), 0, INT_MAX);
  }

  Graph GraphOf(onnx::GraphProto& proto) const {
    if (proto.sparse_initializer_size() > 0)
      Refuse("Tenon does not read sparse weights, such as '" +
             proto.sparse_initializer(0).values().name() + "'");
    Graph graph;
    for (const auto& input : proto.input()) graph.inputs.push_back(PortOf(input));
    for (const auto& output : proto.output()) graph.outputs.push_back(PortOf(output));
    for (auto& tensor : *proto.mutable_initializer())
      graph.constants[tensor.name()] = ArrayOf(tensor);
    for (auto& node : *proto.mutable_node()) graph.nodes.push_back(NodeOf(node));
    return graph;
  }

  Function FunctionOf(onnx::FunctionProto& proto) const {
    Function function;
    for (const std::string& input : proto.input()) function.body.inputs.push_back({input});
    for (const std::string& output : proto.output()) function.body.outputs.push_back({output});
    for (auto& node : *proto.mutable_node()) function.body.nodes.push_back(NodeOf(node));
    for (auto& attribute : *proto.mutable_attribute_proto())
      function.defaults[attribute.name()] = AttributeOf(attribute);
    return function;
  }

  Attribute AttributeOf(onnx::AttributeProto& proto) const {
    if (!proto.ref_attr_name().empty()) return AttributeOfCaller{proto.ref_attr_name()};
    switch (proto.type()) {
      case onnx::AttributeProto::INT:
        return proto.i();
      case onnx::AttributeProto::FLOAT:
        return proto.f();
      case onnx::AttributeProto::STRING:
        return proto.s();
      case onnx::AttributeProto::TENSOR:
        return ArrayOf(*proto.mutable_t());
      case onnx::AttributeProto::GRAPH:
        return std::make_shared<const Graph>(GraphOf(*proto.mutable_g()));
      case onnx::AttributeProto::INTS:
        return std::vector<int64_t>(proto.ints().begin(), proto.ints().end());
      case onnx::AttributeProto::FLOATS:
        return std::vector<float>(proto.floats().begin(), proto.floats().end());
      case onnx::AttributeProto::STRINGS:
        return std::vector<std::string>(proto.strings().begin(), proto.strings().end());
      default:
        // No operator that Tenon has takes any other kind, so the check against its schema refuses
        // this.
        return Array();
    }
  }

 private:
  Node NodeOf(onnx::NodeProto& proto) const {
    const auto opset = opsets_.find(proto.domain() == "ai.onnx" ? "" : proto.domain());
    Node node{proto.name(),
              NameOfOperator(proto.domain(), proto.op_type(), proto.overload()),
              opset != opsets_.end() ? opset->second : 0,
              {proto.input().begin(), proto.input().end()},
              {proto.output().begin(), proto.output().end()}};
    for (auto& attribute : *proto.mutable_attribute())
      node.attributes[attribute.name()] = AttributeOf(attribute);
    return node;
  }

  Array ArrayOf(onnx::TensorProto& tensor) const {
    Array array{static_cast<ElementType>(tensor.data_type()),
                {tensor.dims().begin(), tensor.dims().end()}};
    const std::string name = "the tensor '" + tensor.name() + "'";
    double bytes = BytesOf(array.type);
    for (const int64_t extent : array.shape) bytes *= extent >= 0 ? extent : NAN;
    if (!(bytes < 0x1p52)) Refuse(name + " has a negative dimension, or is too large");
    if (BytesOf(array.type) == 0) return array;
    if (NarrowBitsOf(array.type) > 0) bytes = std::ceil(bytes * NarrowBitsOf(array.type) / 8);
    if (tensor.data_location() == onnx::TensorProto::EXTERNAL) {
      const Result<Array> external = External(tensor, static_cast<uint64_t>(bytes));
      if (!external.error.empty()) Refuse(name + ": " + external.error);
      std::tie(array.owner, array.bytes) = std::tie(external.value.owner, external.value.bytes);
      return array;
    }
    const auto owner = std::make_shared<const std::string>(TakeBytes(tensor, array.type));
    if (owner->size() != bytes)
      Refuse(name + " has " + std::to_string(owner->size()) + " byte(s), but its shape needs " +
             std::to_string(static_cast<uint64_t>(bytes)));
    array.owner = owner;
    array.bytes = *owner;
    return array;
  }

  Result<Array> External(const onnx::TensorProto& tensor, uint64_t bytes) const {
    std::map<std::string, std::string> entries = {{"offset", "0"},
                                                  {"length", std::to_string(bytes)}};
    for (const auto& entry : tensor.external_data()) entries[entry.key()] = entry.value();
    const auto number = [&](const char* key) -> std::optional<uint64_t> {
      const std::string& text = entries[key];
      uint64_t value = 0;
      const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
      return error == std::errc() && end == text.data() + text.size() ? std::optional(value)
                                                                      : std::nullopt;
    };
    if (!number("offset") || number("length") != bytes)
      return {{}, "its offset is no number, or its length is not that of its shape"};
    return read_external_(entries["location"], *number("offset"), bytes);
  }

  std::map<std::string, int> opsets_;
  ReadExternal read_external_;
};

// A schema looks only at the kind of a tensor or a graph, so their contents are left out.
struct AttributeWriter {
  using Proto = onnx::AttributeProto;

  Proto::AttributeType operator()(int64_t number) const { return proto.set_i(number), Proto::INT; }
  Proto::AttributeType operator()(float number) const { return proto.set_f(number), Proto::FLOAT; }
  Proto::AttributeType operator()(const std::string& text) const {
    return proto.set_s(text), Proto::STRING;
  }
  Proto::AttributeType operator()(const Array& /*array*/) const {
    return proto.mutable_t(), Proto::TENSOR;
  }
  Proto::AttributeType operator()(const std::shared_ptr<const Graph>& /*graph*/) const {
    return proto.mutable_g(), Proto::GRAPH;
  }
  Proto::AttributeType operator()(const std::vector<int64_t>& list) const {
    return proto.mutable_ints()->Add(list.begin(), list.end()), Proto::INTS;
  }
  Proto::AttributeType operator()(const std::vector<float>& list) const {
    return proto.mutable_floats()->Add(list.begin(), list.end()), Proto::FLOATS;
  }
  Proto::AttributeType operator()(const std::vector<std::string>& list) const {
    return proto.mutable_strings()->Add(list.begin(), list.end()), Proto::STRINGS;
  }
  Proto::AttributeType operator()(const AttributeOfCaller& /*other*/) const {
    return Proto::UNDEFINED;
  }

  Proto& proto;
};

onnx::NodeProto ProtoOf(const Node& node) {
  onnx::NodeProto proto;
  proto.set_op_type(node.op);
  for (const std::string& input : node.inputs) proto.add_input(input);
  for (const std::string& output : node.outputs) proto.add_output(output);
  for (const auto& [name, value] : node.attributes) {
    onnx::AttributeProto& attribute = *proto.add_attribute();
    attribute.set_name(name);
    attribute.set_type(std::visit(AttributeWriter{attribute}, value));
  }
  return proto;
}

// As a schema spells it, such as "tensor(float)".
std::string NameInSchema(ElementType type) {
  std::string name = onnx::TensorProto::DataType_Name(static_cast<int>(type));
  for (char& c : name) c = std::tolower(c, std::locale::classic());
  return "tensor(" + name + ")";
}

void CheckTypes(const onnx::OpSchema& schema, const std::vector<ElementType>& types) {
  std::map<std::string, std::string> chosen;
  for (size_t n = 0; n < types.size() && !schema.inputs().empty(); ++n) {
    if (types[n] == ElementType::kUnknown) continue;
    const auto& formal = schema.inputs()[std::min(n, schema.inputs().size() - 1)];
    const std::string type = NameInSchema(types[n]);
    const std::string problem = "its input '" + formal.GetName() + "' is a " + type;
    if (std::ranges::none_of(formal.GetTypes(), [&](onnx::DataType each) { return *each == type; }))
      Refuse(problem + ", which the operator does not take");
    const std::string& first = chosen.try_emplace(formal.GetTypeStr(), type).first->second;
    if (formal.GetIsHomogeneous() && first != type)
      Refuse(std::string(problem).append(", but an earlier one is a ").append(first));
  }
}

// A body is written for some opsets, and the latest of those that is not past the node's serves it.
// Failing that the earliest does, since it is the same operator, spelled with newer ones.
int VersionOfBody(const std::vector<int>& versions, int opset) {
  const auto later = std::upper_bound(versions.begin(), versions.end(), opset);
  return later == versions.begin() ? *later : later[-1];
}

onnx::FunctionProto BodyOf(const onnx::OpSchema& schema, const onnx::NodeProto& node, int opset,
                           const std::vector<onnx::TypeProto>& types) {
  if (schema.HasFunction())
    return *schema.GetFunction(VersionOfBody(schema.function_opset_versions(), opset));
  onnx::FunctionProto body;
  if (!schema.HasContextDependentFunction() ||
      !schema.BuildContextDependentFunction(
          onnx::FunctionBodyBuildContextImpl(node, types), body,
          VersionOfBody(schema.context_dependent_function_opset_versions(), opset)))
    Refuse("the standard does not define it for these attributes and types");
  return body;
}

}  // namespace

Result<Model> Parse(std::string_view file, const ReadExternal& read_external) {
  return Catching([&] {
    if (file.size() > INT_MAX)
      Refuse("an ONNX file has at most 2 GiB; a larger model keeps its weights beside it");
    onnx::ModelProto proto;
    if (!proto.ParseFromArray(file.data(), file.size()) || !proto.has_graph() ||
        proto.opset_import().empty())
      Refuse("this is not an ONNX model, or it is cut short");
    Model model{Converter(proto.opset_import(), read_external).GraphOf(*proto.mutable_graph())};
    for (auto& function : *proto.mutable_functions())
      model.functions[NameOfOperator(function.domain(), function.name(), function.overload())] =
          Converter(function.opset_import(), read_external).FunctionOf(function);
    return model;
  });
}

int LatestOpset() {
  return onnx::OpSchemaRegistry::DomainToVersionRange::Instance().Map().at("").second;
}

bool HasBody(const Node& node) {
  const onnx::OpSchema* schema = onnx::OpSchemaRegistry::Schema(node.op, node.opset);
  return schema != nullptr && (schema->HasFunction() || schema->HasContextDependentFunction());
}

Result<Function> CheckAndDefine(const Node& node, const std::vector<ElementType>& inputs,
                                bool with_body) {
  return Catching([&] {
    const onnx::OpSchema* schema = onnx::OpSchemaRegistry::Schema(node.op, node.opset);
    if (schema == nullptr) Refuse("opset " + std::to_string(node.opset) + " has no such operator");
    // A deprecated schema refuses every node, so the one before it is asked.
    if (const auto* earlier = onnx::OpSchemaRegistry::Schema(node.op, schema->since_version() - 1);
        schema->Deprecated() && earlier != nullptr)
      schema = earlier;
    const onnx::NodeProto proto = ProtoOf(node);
    if (!schema->Deprecated()) schema->Verify(proto);
    std::vector<onnx::TypeProto> types(inputs.size());
    for (size_t n = 0; n < inputs.size(); ++n) {
      if (inputs[n] != ElementType::kUnknown)
        types[n].mutable_tensor_type()->set_elem_type(static_cast<int>(inputs[n]));
    }
    CheckTypes(*schema, inputs);

    onnx::FunctionProto body =
        with_body ? BodyOf(*schema, proto, node.opset, types) : onnx::FunctionProto();
    const Converter converter(body.opset_import(), nullptr);
    Function function = converter.FunctionOf(body);
    for (const auto& [name, attribute] : schema->attributes()) {
      if (onnx::AttributeProto value = attribute.default_value; value.has_type())
        function.defaults[name] = converter.AttributeOf(value);
    }
    return function;
  });
}

}  // namespace tenon::graph::onnx_library
