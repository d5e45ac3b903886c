#include "tenon/graph/clean_up.h"

#include <bit>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <memory>
#include <utility>
#include <variant>

#include "absl/algorithm/container.h"
#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "tenon/graph/types.h"
#include "tenon/support/diagnostic.h"
#include "tenon/support/lists.h"

namespace tenon::graph {
namespace {

// Comparing larger constants would read all of a model's weights.
constexpr size_t kSmallBytes = 64;

// A text that is the same for equal values only.
struct Spelling {
  std::string operator()(int64_t number) const { return absl::StrCat(number); }
  std::string operator()(float number) const {
    return absl::StrCat("f", std::bit_cast<uint32_t>(number));
  }
  std::string operator()(const std::string& text) const {
    return absl::StrCat(text.size(), ":", text);
  }
  std::string operator()(const AttributeOfCaller& other) const { return "@" + (*this)(other.name); }
  std::string operator()(const std::shared_ptr<const Graph>& graph) const {
    return absl::StrCat("g", absl::Hex(graph.get()));
  }
  std::string operator()(const Array& array) const {
    return absl::StrCat(NameOf(array.type), (*this)(array.shape),
                        array.bytes.size() <= kSmallBytes
                            ? (*this)(std::string(array.bytes))
                            : absl::StrCat("&", absl::Hex(&array.bytes.front())));
  }
  template <class T>
  std::string operator()(const std::vector<T>& items) const {
    return absl::StrCat("[", absl::StrJoin(Map(items, *this), ","), "]");
  }

  std::string operator()(const Node& node) const {
    std::string text = absl::StrCat((*this)(node.op), node.opset, (*this)(node.inputs));
    for (const std::string& output : node.outputs) text += output.empty() ? '-' : '+';
    for (const auto& [name, value] : node.attributes)
      absl::StrAppend(&text, (*this)(name), std::visit(*this, value), ";");
    return text;
  }
};

Node IdentityNode(const std::string& from, const std::string& to) {
  return {"", "Identity", 13, {from}, {to}};
}

}  // namespace

std::vector<std::string> UsesOf(const Node& node) {
  std::vector<std::string> uses =
      Without(node.inputs, [](const std::string& name) { return name.empty(); });
  for (const auto& [name, attribute] : node.attributes) {
    const auto* inner = std::get_if<std::shared_ptr<const Graph>>(&attribute);
    if (inner == nullptr) continue;
    absl::flat_hash_set<std::string> own;
    std::vector<std::string> used = Map((*inner)->outputs, &Port::name);
    for (const Port& input : (*inner)->inputs) own.insert(input.name);
    for (const auto& [constant, value] : (*inner)->constants) own.insert(constant);
    for (const Node& each : (*inner)->nodes) {
      own.insert(each.outputs.begin(), each.outputs.end());
      absl::c_move(UsesOf(each), std::back_inserter(used));
    }
    absl::c_copy_if(used, std::back_inserter(uses),
                    [&](const std::string& each) { return !own.contains(each); });
  }
  return uses;
}

absl::Status SortAndPrune(Graph& graph) {
  constexpr size_t kGiven = SIZE_MAX;
  absl::flat_hash_map<std::string, size_t> sources;
  for (const Port& input : graph.inputs) {
    if (!sources.emplace(input.name, kGiven).second)
      return Refusal("there are two inputs called '", Printable(input.name), "'");
  }
  for (const auto& [name, value] : graph.constants) sources[name] = kGiven;
  for (size_t n = 0; n < graph.nodes.size(); ++n) {
    for (const std::string& output : graph.nodes[n].outputs) {
      if (!output.empty() && !sources.emplace(output, n).second)
        return Refusal(Describe(graph.nodes[n]), ": '", Printable(output), "' has a value already");
    }
  }

  // The search does not recurse, as a graph may be thousands of nodes deep.
  struct Visit {
    size_t node;
    std::vector<std::string> uses;
    size_t next = 0;
  };
  enum State : uint8_t { kUnseen, kOpen, kDone };
  std::vector<State> states(graph.nodes.size());
  std::vector<size_t> order;
  absl::flat_hash_set<std::string> used;
  for (std::vector<Visit> stack = {{kGiven, Map(graph.outputs, &Port::name)}}; !stack.empty();) {
    Visit& top = stack.back();
    if (top.next == top.uses.size()) {
      if (top.node != kGiven) states[order.emplace_back(top.node)] = kDone;
      stack.pop_back();
      continue;
    }
    const std::string name = top.uses[top.next++];
    const auto reader = [&] {
      return top.node == kGiven ? "an output" : Describe(graph.nodes[top.node]);
    };
    const auto source = sources.find(name);
    if (source == sources.end())
      return Refusal(reader(), ": nothing gives '", Printable(name), "' a value");
    used.insert(name);
    if (source->second == kGiven || states[source->second] == kDone) continue;
    if (states[source->second] == kOpen)
      return Refusal(reader(), ": '", Printable(name), "' depends on its own value");
    states[source->second] = kOpen;
    stack.push_back({source->second, UsesOf(graph.nodes[source->second])});
  }
  graph.nodes = Map(order, [&](size_t n) { return std::move(graph.nodes[n]); });
  std::erase_if(graph.constants,
                [&](const auto& constant) { return !used.contains(constant.first); });
  return absl::OkStatus();
}

std::optional<Array> ValueOfConstant(const Node& node) {
  if (const auto* tensor = node.Find<Array>("value")) return *tensor;
  if (const auto* number = node.Find<int64_t>("value_int"))
    return ArrayOf(std::vector{*number}, {});
  if (const auto* number = node.Find<float>("value_float"))
    return ArrayOf(std::vector{*number}, {});
  if (const auto* list = node.Find<std::vector<int64_t>>("value_ints"))
    return ArrayOf(*list, {std::ssize(*list)});
  if (const auto* list = node.Find<std::vector<float>>("value_floats"))
    return ArrayOf(*list, {std::ssize(*list)});
  return std::nullopt;
}

void MergeEqualValues(Graph& graph) {
  std::erase_if(graph.nodes, [&](const Node& node) {
    const std::optional<Array> value =
        node.op == "Constant" && node.outputs.size() == 1 ? ValueOfConstant(node) : std::nullopt;
    if (value) graph.constants[node.outputs[0]] = *value;
    return value.has_value();
  });
  absl::flat_hash_map<std::string, std::vector<std::string>> firsts;
  absl::flat_hash_map<std::string, std::string> same;
  for (const auto& [name, value] : graph.constants) {
    if (DataTypeOf(value.type).ok())
      same[name] = firsts.try_emplace(Spelling()(value), 1, name).first->second[0];
  }
  for (Node& node : std::exchange(graph.nodes, {})) {
    for (std::string& input : node.inputs) {
      if (const auto found = same.find(input); found != same.end()) input = found->second;
    }
    const bool is_identity = node.op == "Identity" && node.inputs.size() == 1 &&
                             node.outputs.size() == 1 && !node.inputs[0].empty();
    const std::vector<std::string> first =
        is_identity ? node.inputs
                    : firsts.try_emplace(Spelling()(node), node.outputs).first->second;
    if (first == node.outputs) {
      graph.nodes.push_back(std::move(node));
      continue;
    }
    // A subgraph or an output may still know the value by its old name.
    for (size_t n = 0; n < first.size(); ++n) {
      if (!node.outputs[n].empty())
        graph.nodes.push_back(IdentityNode(same[node.outputs[n]] = first[n], node.outputs[n]));
    }
  }
}

}  // namespace tenon::graph
