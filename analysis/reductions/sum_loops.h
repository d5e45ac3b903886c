#ifndef TENON_ANALYSIS_REDUCTIONS_SUM_LOOPS_H_
#define TENON_ANALYSIS_REDUCTIONS_SUM_LOOPS_H_

#include <cstdint>
#include <vector>

#include "absl/functional/function_ref.h"
#include "tenon/analysis/arith/analyzer.h"
#include "tenon/analysis/dependence/accesses.h"
#include "tenon/ir/build.h"
#include "tenon/ir/expr.h"
#include "tenon/ir/stmt.h"

namespace tenon {

// A float sum that a loop builds up: its iterations update the same elements of a buffer, and
// nothing in the loop reads those but the updates.
struct LoopSum {
  Buffer buffer;
  // Each is the write of a SumUpdate.
  std::vector<Access> updates;
  // The stores that start an element again in some iterations, as `if k == 0: S[i] = 0` does.
  std::vector<Stmt> restarts;
};

// Requires: a For or a While with int64 indices and no blocks. `analyzer` holds what is known
// outside it.
std::vector<LoopSum> SumsIn(const Stmt& loop, Analyzer& analyzer);

// Whether the update's element is the same in every iteration of `loop`. The opposite is a scatter.
bool StaysInPlace(const Access& update, const Stmt& loop);

// Loops that visit each element that an update may touch during `loop`, and that can stand outside
// it.
class SummedElements {
 public:
  // How to cover a scatter's elements: by replaying the loop, or by taking the whole dimension.
  enum class Scatter : uint8_t { kReplayed, kWholeDimension };

  SummedElements(const Access& update, const Stmt& loop, Scatter scatter, Analyzer& analyzer);

  // A fresh nest round `leaf`, which gets the element's indices. An element may be visited twice.
  Stmt ForEach(absl::FunctionRef<Stmt(const std::vector<Expr>&)> leaf) const;

  // Whether the nest visits only elements that the update does touch.
  bool is_exact() const { return is_exact_; }
  const std::vector<For>& loops() const { return loops_; }
  const Access& access() const { return access_; }
  // How many elements the dimensions that are taken whole have.
  const Expr& scattered_elements() const { return scattered_elements_; }

 private:
  Access access_;
  std::vector<For> loops_;
  Expr scattered_elements_ = Index(1);
  bool is_exact_ = true;
};

}  // namespace tenon

#endif  // TENON_ANALYSIS_REDUCTIONS_SUM_LOOPS_H_
