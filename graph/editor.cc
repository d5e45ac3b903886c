#include "tenon/graph/editor.h"

#include <utility>

#include "absl/strings/str_cat.h"
#include "tenon/graph/clean_up.h"

namespace tenon::graph {

Editor::Editor(Graph& graph) : graph_(graph) {
  for (const Port& input : graph.inputs) names_.insert(input.name);
  for (const Port& output : graph.outputs) ++readers_[output.name];
  for (const Node& node : graph.nodes) {
    for (const std::string& name : UsesOf(node)) ++readers_[name];
    names_.insert(node.outputs.begin(), node.outputs.end());
    if (node.outputs.size() == 1) sources_[node.outputs[0]] = &node;
  }
}

void Editor::Edit(absl::FunctionRef<bool(const Node&)> replace) {
  for (const Node& node : graph_.nodes) {
    current_ = &node;
    if (node.outputs.size() != 1 || !replace(node)) nodes_.push_back(node);
  }
  graph_.nodes = std::move(nodes_);
}

const Node* Editor::From(const Name& value, std::string_view op, size_t inputs) const {
  const auto found = sources_.find(value);
  return found != sources_.end() && found->second->op == op &&
                 found->second->inputs.size() >= inputs
             ? found->second
             : nullptr;
}

const Array* Editor::ConstantIn(const Name& value) const {
  const auto found = graph_.constants.find(value);
  return found != graph_.constants.end() ? &found->second : nullptr;
}

Editor::Name Editor::Constant(Array value) {
  return graph_.constants.emplace(NewName(), std::move(value)).first->first;
}

Editor::Name Editor::Apply(std::string_view op, std::vector<Name> inputs, Attributes attributes) {
  Finish(op, std::move(inputs), std::move(attributes));
  return nodes_.back().outputs[0] = NewName();
}

bool Editor::Finish(std::string_view op, std::vector<Name> inputs, Attributes attributes) {
  const Name& name = current_->name.empty() ? current_->outputs[0] : current_->name;
  nodes_.push_back(
      {name, std::string(op), kOpset, std::move(inputs), current_->outputs, std::move(attributes)});
  return true;
}

Editor::Name Editor::NewName() {
  Name name;
  do {
    name = absl::StrCat("folded", ++made_);
  } while (graph_.constants.contains(name) || !names_.insert(name).second);
  return name;
}

int64_t IntOf(const Node& node, std::string_view attribute, int64_t otherwise) {
  const auto* value = node.Find<int64_t>(attribute);
  return value != nullptr ? *value : otherwise;
}

std::string InputOf(const Node& node, size_t input) {
  return input < node.inputs.size() ? node.inputs[input] : "";
}

}  // namespace tenon::graph
