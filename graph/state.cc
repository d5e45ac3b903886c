#include "tenon/graph/state.h"

#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "absl/container/flat_hash_set.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "tenon/graph/graph.h"
#include "tenon/graph/types.h"
#include "tenon/support/diagnostic.h"

namespace tenon::graph {
namespace {

// What the `*` stands for. Null if the name does not match.
std::optional<std::string_view> Match(std::string_view pattern, std::string_view name) {
  if (name == pattern) return "*";
  const std::pair<std::string_view, std::string_view> ends =
      absl::StrSplit(pattern, absl::MaxSplits('*', 1));
  return absl::StrContains(pattern, '*') && absl::ConsumePrefix(&name, ends.first) &&
                 absl::ConsumeSuffix(&name, ends.second)
             ? std::optional(name)
             : std::nullopt;
}

absl::Status Misuse(std::string_view before, std::string_view name, std::string_view after = "") {
  return ErrorAt(Diagnostic::kBadUsage, {},
                 absl::StrCat("state: ", before, "'", Printable(name), "'", after));
}

}  // namespace

absl::StatusOr<StateNames> ExpandState(const StateNames& patterns, const Graph& graph) {
  absl::flat_hash_set<std::string> inputs;
  for (const Port& input : graph.inputs) {
    if (!graph.constants.contains(input.name)) inputs.insert(input.name);
  }
  StateNames state;
  absl::flat_hash_set<std::string> taken;
  for (const auto& [from, to] : patterns) {
    const size_t before = state.size();
    for (const Port& output : graph.outputs) {
      const std::optional<std::string_view> middle = Match(from, output.name);
      if (!middle) continue;
      const std::string input = absl::StrReplaceAll(to, {{"*", *middle}});
      if (!inputs.contains(input)) return Misuse("the model has no input ", input);
      if (!taken.insert(input).second) return Misuse("two outputs would take the place of ", input);
      if (!state.emplace(output.name, input).second)
        return Misuse("", output.name, " is named twice");
    }
    if (state.size() == before) return Misuse("the model has no output ", from);
  }
  return state;
}

}  // namespace tenon::graph
