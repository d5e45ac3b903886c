#ifndef TENON_GRAPH_GRAPH_H_
#define TENON_GRAPH_GRAPH_H_

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

namespace tenon::graph {

// A model as operators on named values. Operators, attributes and element types are ONNX's. This
// header uses only the standard library, so that code which is built with protobuf's Abseil can
// include it.

enum class ElementType : int32_t {
  kUnknown = 0,
  kFloat32 = 1,
  kUInt8 = 2,
  kInt8 = 3,
  kUInt16 = 4,
  kInt16 = 5,
  kInt32 = 6,
  kInt64 = 7,
  kBool = 9,
  kFloat16 = 10,
  kFloat64 = 11,
  kUInt32 = 12,
  kUInt64 = 13,
  kBFloat16 = 16,
  kUInt4 = 21,
  kInt4 = 22,
  kUInt2 = 25,
  kInt2 = 26,
};

// The bits of an integer type that is narrower than a byte, or else 0. An array packs those, with
// the first of each byte in its low bits.
constexpr int NarrowBitsOf(ElementType type) {
  if (type == ElementType::kUInt4 || type == ElementType::kInt4) return 4;
  return type == ElementType::kUInt2 || type == ElementType::kInt2 ? 2 : 0;
}

// The value of a constant. Copies share its bytes, which are in row-major order.
struct Array {
  ElementType type = ElementType::kUnknown;
  std::vector<int64_t> shape;
  std::shared_ptr<const void> owner;
  std::string_view bytes;
};

// A number, or a name. An empty name stands for any extent.
using Dimension = std::variant<int64_t, std::string>;

// An input or an output, as it is declared.
struct Port {
  std::string name;
  ElementType type = ElementType::kUnknown;
  std::optional<std::vector<Dimension>> shape;
  std::string other_kind;  // Such as "sequence", if it is no tensor.
};

struct Graph;

// In a function's body, this stands for an attribute of the node that calls it.
struct AttributeOfCaller {
  std::string name;
};

using Attribute = std::variant<int64_t, float, std::string, Array, std::shared_ptr<const Graph>,
                               std::vector<int64_t>, std::vector<float>, std::vector<std::string>,
                               AttributeOfCaller>;
using Attributes = std::map<std::string, Attribute, std::less<>>;

struct Node {
  // Null if there is none of that name and type.
  template <class T>
  const T* Find(std::string_view attribute) const {
    const auto found = attributes.find(attribute);
    return found != attributes.end() ? std::get_if<T>(&found->second) : nullptr;
  }

  std::string name;
  std::string op;                   // Outside the standard domain, such as "com.microsoft.Gelu".
  int opset = 0;                    // The version of its domain.
  std::vector<std::string> inputs;  // An optional one that is left out has an empty name.
  std::vector<std::string> outputs;
  Attributes attributes;
};

// One that is a node's attribute may also use the values around that node.
struct Graph {
  std::vector<Port> inputs;
  std::vector<Port> outputs;
  std::map<std::string, Array> constants;
  std::vector<Node> nodes;
};

struct Function {
  Graph body;
  Attributes defaults;
};

struct Model {
  Graph graph;
  std::map<std::string, Function> functions;  // By what a node's `op` calls them.
  std::vector<std::string> weight_files;      // The paths of those that lie beside it.
};

}  // namespace tenon::graph

#endif  // TENON_GRAPH_GRAPH_H_
