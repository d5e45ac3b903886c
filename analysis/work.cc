#include "tenon/analysis/work.h"

#include <algorithm>
#include <cstdint>

#include "tenon/analysis/arith/analyzer.h"
#include "tenon/analysis/arith/interval.h"
#include "tenon/ir/visit.h"

namespace tenon {

double EstimateWork(const Stmt& stmt) {
  constexpr int64_t kLongLoop = 1024;
  double work = stmt.As<BufferStore>() || stmt.As<FlatStore>() || stmt.As<Evaluate>() ? 1 : 0;
  for (const Stmt& child : ChildrenOf(stmt)) work += EstimateWork(child);
  if (stmt.As<While>()) return work * kLongLoop;
  const auto* loop = stmt.As<For>();
  if (loop == nullptr) return work;
  const Interval extent = Analyzer().BoundsOf(loop->extent);
  return work * std::clamp<int64_t>(extent.high, 0,
                                    extent.low == extent.high ? Interval::kInfinity : kLongLoop);
}

}  // namespace tenon
