#ifndef TENON_GRAPH_EDITOR_H_
#define TENON_GRAPH_EDITOR_H_

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "absl/functional/function_ref.h"
#include "tenon/graph/graph.h"

namespace tenon::graph {

// The base of a pass that looks at each node with those before it, and may put others in its place.
// The nodes that this makes needless are left for SortAndPrune.
class Editor {
 protected:
  using Name = std::string;

  // The first opset that has every operator that the passes make.
  static constexpr int kOpset = 20;

  explicit Editor(Graph& graph);

  // `replace` gets each node that has one output. It adds nodes and returns true, or leaves it.
  void Edit(absl::FunctionRef<bool(const Node&)> replace);

  // The node that gives a value, if it is of that operator and has at least `inputs`.
  const Node* From(const Name& value, std::string_view op, size_t inputs = 2) const;
  bool HasOneReader(const Name& value) const { return readers_.at(value) == 1; }
  // Null unless the value is a constant.
  const Array* ConstantIn(const Name& value) const;

  Name Constant(Array value);
  // Adds a node under the name of the one that is being replaced, and returns its fresh output.
  Name Apply(std::string_view op, std::vector<Name> inputs, Attributes attributes = {});
  // Adds the node that gives the output of the one that is being replaced. Returns true.
  bool Finish(std::string_view op, std::vector<Name> inputs, Attributes attributes = {});

 private:
  Name NewName();

  Graph& graph_;
  absl::flat_hash_map<Name, const Node*> sources_;
  absl::flat_hash_map<Name, int> readers_;
  absl::flat_hash_set<Name> names_;
  int made_ = 0;
  const Node* current_ = nullptr;
  std::vector<Node> nodes_;
};

// An integer attribute of a node, which its schema has not filled in yet.
int64_t IntOf(const Node& node, std::string_view attribute, int64_t otherwise);
// An optional input, or an empty name.
std::string InputOf(const Node& node, size_t input);

}  // namespace tenon::graph

#endif  // TENON_GRAPH_EDITOR_H_
