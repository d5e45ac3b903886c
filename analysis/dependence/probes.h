#ifndef TENON_ANALYSIS_DEPENDENCE_PROBES_H_
#define TENON_ANALYSIS_DEPENDENCE_PROBES_H_

#include <cstddef>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "tenon/analysis/dependence/accesses.h"
#include "tenon/ir/data_type.h"
#include "tenon/ir/expr.h"
#include "tenon/ir/stmt.h"

namespace tenon {

// Finds the context of expressions. A probe is a dummy store that is indexed by them. Placed beside
// them, it comes back as an Access with their loops and conditions, and with lets inlined.
class Probes {
 public:
  // Probes are numbered from 0. `guard` may be null.
  Stmt Make(std::vector<Expr> values, const Expr& guard);
  // The access of each probe, by number. Each probe must occur once under `root`.
  std::vector<Access> Locate(const Stmt& root) const;

 private:
  Var data_{"probe", kHandle};
  absl::flat_hash_map<Buffer, size_t> numbers_;
};

// Whether an access's loops and conditions say exactly when it happens, and its indices where,
// without reading memory.
bool IsExactlyKnown(const Access& access);

}  // namespace tenon

#endif  // TENON_ANALYSIS_DEPENDENCE_PROBES_H_
