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
  // Those of the memory that the kernel writes, in program order.
  const std::vector<Access>& accesses() const { return accesses_; }
  // Those that are part of a statement itself, and not of one under it.
  std::vector<const Access*> AccessesIn(const Stmt& stmt) const;
  // The variables of the loops that give a workgroup more than one thread.
  const std::vector<Var>& threads() const { return threads_; }

  // Whether two threads of a workgroup that differ in one of `threads` may touch one element, and
  // one of them write it. Both are in one iteration of `together`, and `second` in a later one of
  // `later`.
  bool MayDepend(const Access& first, const Access& second, std::vector<Var> threads,
                 const std::vector<Var>& together, const Var& later = Var()) const;
  bool MayDependAcrossWorkgroups(const Access& first, const Access& second) const;

 private:
  // The value, with a constant for each part that is the same in all `threads` that store to one
  // element.
  Expr ApartFromTheIndex(const BufferStore& store, Axes threads) const;
  // Drops the loops along which a store can only meet itself, writing the same value.
  void DropRedundant(const Access& first, const Access& second, bool is_in_step,
                     std::vector<Var>& loops) const;

  Stmt kernel_;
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
