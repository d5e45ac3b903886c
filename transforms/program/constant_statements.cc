#include "tenon/transforms/program/constant_statements.h"

#include <algorithm>

#include "absl/algorithm/container.h"
#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "tenon/ir/effects.h"
#include "tenon/ir/expr.h"
#include "tenon/ir/function.h"
#include "tenon/ir/visit.h"
#include "tenon/transforms/autoschedule/common/nest.h"

namespace tenon {
namespace {

// A result is stored if it is this small, or grows no more than bytes that become floats.
constexpr double kSmallBytes = 64 << 10;
constexpr double kMaxGrowth = 4;

}  // namespace

void MarkConstantStatements(Dataflow& flow) {
  if (flow.constants.empty()) return;
  absl::flat_hash_set<Var> variables(flow.func.sizes.begin(), flow.func.sizes.end());
  for (const Param& param : flow.func.params) variables.insert(param.var);
  absl::flat_hash_map<Buffer, int> writers;
  for (const Statement& statement : flow.statements) {
    for (const Buffer& buffer : statement.writes) ++writers[buffer];
  }

  absl::flat_hash_set<Buffer> folded;
  for (Statement& statement : flow.statements) {
    double read = 0;
    double written = 0;
    const auto is_fixed = [&](const Buffer& buffer) {
      (statement.Writes(buffer) ? written : read) += autoschedule::GuessBytes(buffer);
      return HasFixedLayout(buffer) &&
             (statement.Writes(buffer)
                  ? flow.temporaries.contains(buffer) && writers[buffer] == 1 &&
                        absl::c_linear_search(statement.overwrites, buffer)
                  : flow.constants.contains(buffer) || folded.contains(buffer) || buffer->table);
    };
    statement.is_constant = !statement.calls_c && !statement.writes.empty() &&
                            absl::c_all_of(statement.buffers, is_fixed) &&
                            written <= std::max(kSmallBytes, kMaxGrowth * read) &&
                            absl::c_none_of(VarsUsedBy(statement.stmt), [&](const Var& var) {
                              return variables.contains(var);
                            });
    if (statement.is_constant) folded.insert(statement.writes.begin(), statement.writes.end());
  }
}

}  // namespace tenon
