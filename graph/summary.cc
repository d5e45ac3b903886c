#include "tenon/graph/summary.h"

#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <string_view>
#include <utility>
#include <variant>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "tenon/graph/types.h"

namespace tenon::graph {
namespace {

std::string LineFor(std::string_view role, const Port& port) {
  const auto print = [](std::string* out, const Dimension& dimension) {
    const auto* name = std::get_if<std::string>(&dimension);
    out->append(name == nullptr ? absl::StrCat(std::get<int64_t>(dimension))
                : name->empty() ? "?"
                                : Printable(*name));
  };
  const std::string type = absl::StrCat(
      NameOf(port.type), "[", port.shape ? absl::StrJoin(*port.shape, ", ", print) : "...", "]");
  return absl::StrCat(role, " ", Printable(port.name), ": ",
                      port.other_kind.empty() ? type : port.other_kind, "\n");
}

}  // namespace

void ForEachNode(const Graph& graph, absl::FunctionRef<void(const Node&)> visit) {
  for (const Node& node : graph.nodes) {
    visit(node);
    for (const auto& [name, attribute] : node.attributes) {
      if (const auto* inner = std::get_if<std::shared_ptr<const Graph>>(&attribute))
        ForEachNode(**inner, visit);
    }
  }
}

std::string Summarize(const Model& model) {
  const Graph& graph = model.graph;
  std::string text;
  for (const Port& input : graph.inputs) {
    if (!graph.constants.contains(input.name)) text += LineFor("input", input);
  }
  for (const Port& output : graph.outputs) text += LineFor("output", output);
  size_t bytes = 0;
  for (const auto& [name, value] : graph.constants) bytes += value.bytes.size();
  absl::StrAppend(&text, "weights: ", bytes, " bytes in ", graph.constants.size(),
                  " tensor(s)\noperators:\n");
  std::map<std::pair<std::string, int>, int> counts;
  ForEachNode(graph, [&](const Node& node) { ++counts[{node.op, node.opset}]; });
  for (const auto& [op, count] : counts)
    absl::StrAppendFormat(&text, "%7d %s (opset %d)\n", count, Printable(op.first), op.second);
  return text;
}

}  // namespace tenon::graph
