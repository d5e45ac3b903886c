#include "tenon/graph/types.h"

#include <cstddef>
#include <memory>
#include <optional>
#include <utility>

#include "absl/algorithm/container.h"
#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"

namespace tenon::graph {
namespace {

// By ONNX's numbers, and in NumPy's words.
constexpr std::string_view kNames[] = {
    "undefined",      "float32",  "uint8",        "int8",           "uint16",
    "int16",          "int32",    "int64",        "string",         "bool",
    "float16",        "float64",  "uint32",       "uint64",         "complex64",
    "complex128",     "bfloat16", "float8e4m3fn", "float8e4m3fnuz", "float8e5m2",
    "float8e5m2fnuz", "uint4",    "int4",         "float4e2m1",     "float8e8m0",
    "uint2",          "int2"};

template <class T>
Array Owning(ElementType type, const std::vector<T>& values, std::vector<int64_t> shape) {
  const auto owner = std::make_shared<const std::vector<T>>(values);
  return {type,
          std::move(shape),
          owner,
          {reinterpret_cast<const char*>(owner->data()), values.size() * sizeof(T)}};
}

}  // namespace

std::string NameOf(ElementType type) {
  const auto number = static_cast<uint32_t>(type);
  return number < std::size(kNames) ? std::string(kNames[number]) : absl::StrCat("type ", number);
}

absl::StatusOr<DataType> DataTypeOf(ElementType type) {
  const std::optional<DataType> known = DataType::FromName(NameOf(type));
  return known ? absl::StatusOr<DataType>(*known)
               : Refusal("Tenon has no tensors of ", NameOf(type));
}

absl::StatusOr<DataType> StoredTypeOf(ElementType type) {
  if (NarrowBitsOf(type) == 0) return DataTypeOf(type);
  return NameOf(type).starts_with('u') ? kUInt8 : kInt8;
}

ElementType ElementTypeOf(DataType type) {
  return static_cast<ElementType>(absl::c_find(kNames, type.name()) - kNames);
}

Array ArrayOf(const std::vector<int64_t>& values, std::vector<int64_t> shape) {
  return Owning(ElementType::kInt64, values, std::move(shape));
}

Array ArrayOf(const std::vector<float>& values, std::vector<int64_t> shape) {
  return Owning(ElementType::kFloat32, values, std::move(shape));
}

std::string Printable(std::string_view name) {
  constexpr size_t kLongest = 200;
  std::string text =
      name.size() > kLongest ? absl::StrCat(name.substr(0, kLongest), "...") : std::string(name);
  absl::c_replace_if(text, absl::ascii_iscntrl, '?');
  return text;
}

std::string Describe(const Node& node) {
  const bool has_name = !node.name.empty() || node.outputs.empty();
  return absl::StrCat(has_name ? "node '" : "the node that gives '",
                      Printable(has_name ? node.name : node.outputs[0]), "' (", Printable(node.op),
                      ")");
}

}  // namespace tenon::graph
