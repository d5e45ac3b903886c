#ifndef TENON_TRANSFORMS_MEMORY_SHRINKER_H_
#define TENON_TRANSFORMS_MEMORY_SHRINKER_H_

#include <vector>

#include "absl/container/flat_hash_map.h"
#include "tenon/analysis/arith/analyzer.h"
#include "tenon/analysis/dependence/accesses.h"
#include "tenon/ir/expr.h"
#include "tenon/ir/rewrite.h"
#include "tenon/ir/stmt.h"

namespace tenon {

// Cuts temporaries down to boxes of constant size round the parts that are used.
class Shrinker : private Rewriter {
 public:
  // `accesses` are all of the buffer's, each with just the loops that run while a value is live.
  void Plan(const Buffer& buffer, const std::vector<Access>& accesses, Analyzer& analyzer);
  Stmt Apply(const Stmt& stmt) { return Rewrite(stmt); }

 private:
  Expr Rewrite(const Expr& original) override;
  Stmt Rewrite(const Stmt& original) override;
  using Rewriter::Define;
  Buffer Define(const Buffer& buffer) override;
  template <class AccessNode>
  AccessNode Shifted(AccessNode access) const;

  absl::flat_hash_map<Var, std::vector<Range>> plans_;
};

}  // namespace tenon

#endif  // TENON_TRANSFORMS_MEMORY_SHRINKER_H_
