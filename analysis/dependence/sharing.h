#ifndef TENON_ANALYSIS_DEPENDENCE_SHARING_H_
#define TENON_ANALYSIS_DEPENDENCE_SHARING_H_

#include <vector>

#include "tenon/analysis/arith/analyzer.h"
#include "tenon/analysis/dependence/accesses.h"
#include "tenon/analysis/dependence/divergence.h"
#include "tenon/ir/expr.h"
#include "tenon/ir/stmt.h"
#include "tenon/ir/threads.h"

namespace tenon {

// Which threads of a kernel may touch the same memory.
//
// Requires: a kernel as UnifyThreads leaves it.
class Sharing {
 public:
  // `analyzer` holds what is known outside the kernel.
  Sharing(const Stmt& kernel, Analyzer& analyzer);

  const Launch& launch() const { return launch_; }
  const Divergence& divergence() const { return divergence_; }
  // The accesses of memory that the kernel writes, in program order.
  const std::vector<Access>& accesses() const { return accesses_; }
  // The accesses that `stmt` makes itself, without those of the statements under it.
  std::vector<const Access*> AccessesIn(const Stmt& stmt) const;
  // The variables of the launch's thread loops and workgroup loops, less those of one iteration.
  const std::vector<Var>& threads() const { return threads_; }
  const std::vector<Var>& workgroups() const { return workgroups_; }

  // Whether there may be a dependence between two threads of a workgroup that differ in one of
  // `threads`. Both are in one iteration of `together`, and `second` in a later one of `later`.
  bool MayDepend(const Access& first, const Access& second, std::vector<Var> threads,
                 const std::vector<Var>& together, const Var& later = Var()) const;
  bool MayDependAcrossWorkgroups(const Access& first, const Access& second) const;

 private:
  // The stored value with 0 in place of the store's own indices, which are equal in all `threads`
  // that store to one element.
  Expr ValueWithoutIndices(const BufferStore& store, Axes threads) const;
  // If both are one store, drops the loops along which overlapping writes store the same value.
  void DropRedundant(const Access& first, const Access& second, bool is_lockstep,
                     std::vector<Var>& loops) const;

  Stmt kernel_;  // Keeps alive the loops that `launch_` points to.
  Analyzer& analyzer_;
  Launch launch_;
  Divergence divergence_;
  std::vector<Access> accesses_;
  std::vector<Var> workgroups_;
  std::vector<Var> threads_;
  std::vector<Var> defined_;
};

// The loops around an access.
std::vector<Var> LoopsAround(const Access& access);

}  // namespace tenon

#endif  // TENON_ANALYSIS_DEPENDENCE_SHARING_H_
