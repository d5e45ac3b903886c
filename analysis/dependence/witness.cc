#include "tenon/analysis/dependence/witness.h"

#include <array>
#include <cstddef>

#include "absl/algorithm/container.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "tenon/analysis/arith/relax.h"
#include "tenon/ir/build.h"
#include "tenon/ir/rewrite.h"
#include "tenon/ir/visit.h"

namespace tenon {

Witness FindWitness(const Access& first, const Access& second, const std::vector<Expr>& distinct,
                    const std::vector<Var>& same, Analyzer& analyzer) {
  if (!first.buffer || first.buffer != second.buffer || !first.buffer->strides.empty()) return {};
  VarMap twins;
  std::vector<Varying> loops = first.loops;
  for (const auto& [var, range] : second.loops) {
    if (absl::c_linear_search(same, var)) continue;
    loops.push_back({Var(var.name(), var.type()),
                     {Substitute(range.min, twins), Substitute(range.extent, twins)}});
    twins[var] = loops.back().var;
  }
  std::vector<Expr> conditions = first.conditions;
  for (const Expr& condition : second.conditions)
    conditions.push_back(Substitute(condition, twins));
  for (size_t d = 0; d < first.indices.size(); ++d)
    conditions.push_back(Eq(first.indices[d], Substitute(second.indices[d], twins)));
  Expr differs = BoolConstant(false);
  for (const Expr& value : distinct)
    differs = Or(differs, Negated(Eq(value, Substitute(value, twins))));
  conditions.push_back(differs);
  const Example example = FindExample(loops, conditions, analyzer, first.indices);
  if (example.outcome != Example::kFound) return {example.outcome};
  if (!first.conditions_are_complete || !second.conditions_are_complete) return {};

  std::array<std::vector<Var>, 2> runs;
  for (const Expr& value : distinct) {
    for (const Var& var : VarsOf(value)) {
      if (!twins.contains(var) || absl::c_linear_search(runs[0], var)) continue;
      runs[0].push_back(var);
      runs[1].push_back(Var::From(twins.at(var)));
    }
  }
  const auto name = [&](const std::vector<Var>& run) {
    return run.size() == 1 ? example.Describe(run) : absl::StrCat("(", example.Describe(run), ")");
  };
  const auto print = [&](std::string* out, const Expr& index) {
    absl::StrAppend(out, example.ValueOf(index));
  };
  return {
      Example::kFound,
      absl::StrCat(name(runs[0]), " and ", name(runs[1]), " both touch ", first.buffer->name, "[",
                   first.indices.empty() ? "()" : absl::StrJoin(first.indices, ", ", print), "]")};
}

}  // namespace tenon
