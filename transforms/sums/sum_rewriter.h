#ifndef TENON_TRANSFORMS_SUMS_SUM_REWRITER_H_
#define TENON_TRANSFORMS_SUMS_SUM_REWRITER_H_

#include <string_view>
#include <vector>

#include "absl/functional/function_ref.h"
#include "tenon/analysis/arith/analyzer.h"
#include "tenon/analysis/reductions/sum_loops.h"
#include "tenon/ir/data_type.h"
#include "tenon/ir/expr.h"
#include "tenon/ir/function.h"
#include "tenon/ir/stmt.h"

namespace tenon {

// The base of the passes over sums. Calls RewriteLoop on each loop that has any, outermost first.
class SumRewriter {
 public:
  explicit SumRewriter(const PrimFunc& func) : func_(func), analyzer_(func) {}
  virtual ~SumRewriter() = default;

  PrimFunc Run() { return func_.WithBody(Visit(func_.body)); }

 protected:
  // `loop` is a For or a While.
  virtual Stmt RewriteLoop(const Stmt& loop, const std::vector<LoopSum>& sums) = 0;
  Stmt VisitChildren(const Stmt& stmt);

  // The elements of each of the sum's updates. Empty if visiting them could race with another
  // thread.
  std::vector<SummedElements> ElementsOf(const LoopSum& sum, const Stmt& loop,
                                         SummedElements::Scatter scatter);

  // A temporary that is indexed like `buffer`, for use in and round the current loop.
  Buffer Companion(const Buffer& buffer, std::string_view role, DataType dtype);
  Analyzer& analyzer() { return analyzer_; }

 private:
  Stmt Visit(const Stmt& stmt);
  bool IsInKernel() const;
  // Puts the allocations of the companions from the `first` on ahead of `stmt`. Inside a vectorized
  // loop, which an allocation would make serial, it leaves them for an outer loop.
  Stmt WithCompanions(const Stmt& stmt, size_t first);
  bool MayRace(const SummedElements& elements, const Stmt& loop);

  const PrimFunc& func_;
  Analyzer analyzer_;
  std::vector<Stmt> concurrent_;  // The parallel, vectorized and bound loops round the current one.
  // A companion that is yet to be allocated, inside no more than `depth` of the concurrent loops.
  struct Pending {
    Stmt allocation;
    size_t depth;
  };
  std::vector<Pending> companions_;
};

// `root` with `follower` of each of `stores` just after it.
Stmt FollowStores(const Stmt& root, const std::vector<Stmt>& stores,
                  absl::FunctionRef<Stmt(const BufferStore&)> follower);

}  // namespace tenon

#endif  // TENON_TRANSFORMS_SUMS_SUM_REWRITER_H_
