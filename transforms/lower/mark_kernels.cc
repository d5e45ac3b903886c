#include "tenon/transforms/lower/mark_kernels.h"

#include <cstddef>
#include <string>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "absl/strings/str_join.h"
#include "tenon/analysis/dependence/accesses.h"
#include "tenon/analysis/dependence/constants.h"
#include "tenon/ir/attributes.h"
#include "tenon/ir/expr.h"
#include "tenon/ir/stmt.h"
#include "tenon/ir/visit.h"
#include "tenon/support/lists.h"

namespace tenon {
namespace {

// Lowering replaces buffers by views and copies, but the names of their data variables last.
using Names = std::vector<std::string>;

// Each once, in the order of their first writes.
Names WrittenIn(const Stmt& stmt) {
  Names names;
  absl::flat_hash_set<std::string> seen;
  for (const Access& access : FindAllAccesses(stmt)) {
    const std::string& name = access.data.name();
    if (access.is_write && seen.insert(name).second) names.push_back(name);
  }
  return names;
}

// For each buffer that is written, those that are read in the same innermost loop.
void FindInputs(const Stmt& stmt, absl::flat_hash_map<std::string, Names>& inputs) {
  if (Contains<For>(stmt)) {
    for (const Stmt& child : ChildrenOf(stmt)) FindInputs(child, inputs);
    return;
  }
  for (const std::string& name : WrittenIn(stmt)) {
    Names& read = inputs[name];
    ForEach<BufferLoad>(stmt,
                        [&](const BufferLoad& load) { read.push_back(load.buffer->data.name()); });
  }
}

}  // namespace

PrimFunc MarkKernels(const PrimFunc& func, const PrimFunc& source) {
  absl::flat_hash_map<std::string, Names> inputs;
  FindInputs(source.body, inputs);
  absl::flat_hash_map<std::string, size_t> stages;  // With their order.
  for (const std::string& name : WrittenIn(source.body)) stages.emplace(name, stages.size());
  absl::flat_hash_map<std::string, size_t> inlined = stages;
  for (const std::string& name : WrittenIn(func.body)) inlined.erase(name);
  const ConstantWork constant(func);
  const std::vector<Stmt> statements = StatementsOf(func.body);
  std::vector<Stmt> marked;
  for (size_t n = 0; n < statements.size(); ++n) {
    Names here = WrittenIn(statements[n]);
    for (size_t i = 0; i < here.size(); ++i) {
      for (const std::string& input : inputs[here[i]]) {
        if (inlined.contains(input) && !absl::c_linear_search(here, input)) here.push_back(input);
      }
    }
    Names named = Without(here, [&](const std::string& name) { return !stages.contains(name); });
    absl::c_sort(named, [&](const auto& a, const auto& b) { return stages.at(a) < stages.at(b); });
    // A nest that the schedule has added, such as a copy, goes by what it writes.
    if (named.empty()) named = here;
    if (!named.empty() && !constant.statements.contains(n))
      marked.push_back(ProfileMark(absl::StrJoin(named, ", ")));
    marked.push_back(statements[n]);
  }
  marked.push_back(ProfileMark(""));
  return func.WithBody(Seq(marked));
}

}  // namespace tenon
