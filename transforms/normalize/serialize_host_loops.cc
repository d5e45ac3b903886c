#include "tenon/transforms/normalize/serialize_host_loops.h"

#include "tenon/analysis/arith/analyzer.h"
#include "tenon/ir/rewrite.h"
#include "tenon/ir/stmt.h"
#include "tenon/ir/threads.h"

namespace tenon {
namespace {

Stmt Serialize(const Stmt& stmt) {
  if (AxisOf(stmt)) return stmt;
  Stmt visited = MapChildren(stmt, Serialize);
  return !visited.As<For>() ? visited
                            : Edit<For>(visited, [](For& copy) { copy.kind = LoopKind::kSerial; });
}

}  // namespace

PrimFunc SerializeHostLoops(const PrimFunc& func) { return func.WithBody(Serialize(func.body)); }

}  // namespace tenon
