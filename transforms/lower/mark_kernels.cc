#include "tenon/transforms/lower/mark_kernels.h"

#include <string>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/str_join.h"
#include "tenon/analysis/dependence/constants.h"
#include "tenon/ir/effects.h"
#include "tenon/ir/expr.h"
#include "tenon/ir/marks.h"
#include "tenon/ir/stmt.h"

namespace tenon {
namespace {

Stmt Mark(std::string name) {
  return Stmt(Attribute{{}, std::string(kMarkKey), {std::move(name)}, Seq({})});
}

}  // namespace

PrimFunc MarkKernels(const PrimFunc& func) {
  absl::flat_hash_map<Var, std::string> names;
  for (const Param& param : func.params) {
    if (param.buffer) names[param.buffer->data] = param.name();
  }
  const ConstantWork constant(func);
  const std::vector<Stmt> statements = StatementsOf(func.body);
  std::vector<Stmt> marked;
  for (size_t n = 0; n < statements.size(); ++n) {
    const Stmt& stmt = statements[n];
    if (const auto* allocation = stmt.As<Allocate>())
      names[allocation->buffer->data] = allocation->buffer->name;
    const Effects effects = EffectsOf(stmt);
    std::vector<std::string> written;
    for (const Var& var : VarsUsedBy(stmt)) {
      if (effects.writes.contains(var) && names.contains(var)) written.push_back(names[var]);
    }
    if (!written.empty() && !constant.statements.contains(n))
      marked.push_back(Mark(absl::StrJoin(written, ", ")));
    marked.push_back(stmt);
  }
  marked.push_back(Mark(""));
  return func.WithBody(Seq(marked));
}

}  // namespace tenon
