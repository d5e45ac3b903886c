#include "tenon/transforms/schedule/privatize_temporaries.h"

#include "absl/container/flat_hash_set.h"
#include "tenon/analysis/arith/analyzer.h"
#include "tenon/analysis/dependence/dependence.h"
#include "tenon/ir/expr.h"
#include "tenon/ir/stmt.h"
#include "tenon/ir/visit.h"
#include "tenon/transforms/schedule/primitives/distribute.h"

namespace tenon {

PrimFunc PrivatizeTemporaries(const PrimFunc& func) {
  PrimFunc result = func;
  Analyzer analyzer(func);
  ForEach<For>(func.body, [&](const For& loop, const Stmt& stmt) {
    if (loop.kind != LoopKind::kParallel) return;
    absl::flat_hash_set<Buffer> tried;
    ForEachDependence(stmt, loop.var, analyzer, {}, [&](const Dependence& dependence) {
      const Buffer& buffer = dependence.conflict.write.buffer;
      if (buffer && tried.insert(buffer).second)
        result = PrivatizeBuffer(result, buffer, loop.var).value_or(result);
      return true;
    });
  });
  return result;
}

}  // namespace tenon
