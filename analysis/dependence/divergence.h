#ifndef TENON_ANALYSIS_DEPENDENCE_DIVERGENCE_H_
#define TENON_ANALYSIS_DEPENDENCE_DIVERGENCE_H_

#include <cstdint>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "tenon/ir/expr.h"
#include "tenon/ir/stmt.h"

namespace tenon {

// A set of a kernel's thread-bound loops, a bit for each.
using Axes = uint64_t;

// Which values in a kernel may differ from thread to thread, when the threads advance together.
//
// Requires: no blocks.
class Divergence {
 public:
  explicit Divergence(const Stmt& kernel);

  Axes AxisOfLoop(const Var& loop) const { return Find(axes_, loop); }
  Axes AxesOfLoops(const std::vector<Var>& loops) const;
  // The loops along which a value, or the contents of a temporary, may differ.
  Axes Of(const Expr& expr) const;
  Axes OfMemory(const Var& data) const { return Find(varies_, data); }
  // The loops whose every iteration has its own copy of some memory.
  Axes OwnersOf(const Var& data) const { return Find(owners_, data); }
  bool IsTemporary(const Var& data) const { return owners_.contains(data); }

 private:
  using Table = absl::flat_hash_map<Var, Axes>;

  static Axes Find(const Table& table, const Var& var);
  // `control` has the axes that decide whether `stmt` runs, and `around` the enclosing bound loops.
  void Visit(const Stmt& stmt, Axes control, Axes around);
  void Spread(const Var& var, Axes axes);
  Axes OfAll(const Stmt& simple) const;

  Table axes_;
  Table varies_;
  Table owners_;
  Axes workgroups_ = 0;
  bool changed_ = true;
};

}  // namespace tenon

#endif  // TENON_ANALYSIS_DEPENDENCE_DIVERGENCE_H_
