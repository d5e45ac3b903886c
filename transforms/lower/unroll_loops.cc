#include "tenon/transforms/lower/unroll_loops.h"

#include <algorithm>
#include <cstdint>
#include <optional>
#include <vector>

#include "tenon/ir/build.h"
#include "tenon/ir/rewrite.h"
#include "tenon/ir/visit.h"

namespace tenon {
namespace {

// Unrolling saves the loop's overhead, and costs compile time and room in the instruction cache.
constexpr int64_t kMaxUnrolledStatements = 4096;

Stmt Unroll(const For& loop, const Stmt& stmt) {
  if (loop.kind != LoopKind::kUnrolled) return stmt;
  int64_t size = 0;
  ForEachStmt(loop.body, [&](const Stmt& /*part*/) { ++size; });
  const std::optional<int64_t> extent = AsInt(loop.extent);
  if (!extent || *extent > kMaxUnrolledStatements / size || !IsPure(loop.min)) {
    return Edit<For>(stmt, [](For& copy) { copy.kind = LoopKind::kSerial; });
  }
  // A guard that does not depend on the loop moves outside it, so that it is tested just once.
  if (const auto* branch = loop.body.As<If>(); branch != nullptr && !branch->else_body &&
                                               IsPure(branch->condition) &&
                                               !Mentions(branch->condition, loop.var)) {
    const Stmt inner = Edit<For>(stmt, [&](For& copy) { copy.body = branch->then_body; });
    return Guarded(branch->condition, Unroll(*inner.As<For>(), inner));
  }
  std::vector<Stmt> copies;
  copies.reserve(std::max<int64_t>(*extent, 0));
  for (int64_t i = 0; i < *extent; ++i)
    copies.push_back(Clone(loop.body, {{loop.var, loop.min + i}}));
  return Seq(copies);
}

}  // namespace

PrimFunc UnrollLoops(const PrimFunc& func) {
  return func.WithBody(RewriteEach<For>(func.body, Unroll));
}

Stmt WithoutUnrolling(const Stmt& stmt) {
  return RewriteEach<For>(stmt, [](const For& loop, const Stmt& same) {
    return loop.kind == LoopKind::kUnrolled
               ? Edit<For>(same, [](For& copy) { copy.kind = LoopKind::kSerial; })
               : same;
  });
}

}  // namespace tenon
