#ifndef TENON_GRAPH_TYPES_H_
#define TENON_GRAPH_TYPES_H_

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "tenon/graph/graph.h"
#include "tenon/ir/data_type.h"

namespace tenon::graph {

// Refuses, by name, a type that Tenon lacks, such as a string or an 8-bit float.
absl::StatusOr<DataType> DataTypeOf(ElementType type);
// The same, but an integer that is narrower than a byte is held in one.
absl::StatusOr<DataType> StoredTypeOf(ElementType type);
ElementType ElementTypeOf(DataType type);
std::string NameOf(ElementType type);

// A constant with its own copy of these numbers.
Array ArrayOf(const std::vector<int64_t>& values, std::vector<int64_t> shape);
Array ArrayOf(const std::vector<float>& values, std::vector<int64_t> shape);

// A name from a model, without the control characters that would garble a message.
std::string Printable(std::string_view name);
// Such as "node 'conv1' (Conv)". A node with no name goes by its first output.
std::string Describe(const Node& node);

}  // namespace tenon::graph

#endif  // TENON_GRAPH_TYPES_H_
