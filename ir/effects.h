#ifndef TENON_IR_EFFECTS_H_
#define TENON_IR_EFFECTS_H_

#include <vector>

#include "absl/container/flat_hash_set.h"
#include "tenon/ir/expr.h"
#include "tenon/ir/stmt.h"

namespace tenon {

// The data variables of the memory that a statement may read and may write.
// An access through a matched buffer counts against its source as well, and a
// pointer handed to an external function as both a read and a write.
struct Effects {
  absl::flat_hash_set<Var> reads;
  absl::flat_hash_set<Var> writes;
};

Effects EffectsOf(const Stmt& stmt);
Effects EffectsOf(const Expr& expr);

// The variables that a statement mentions, its buffers' data variables included, in order of first
// use.
std::vector<Var> VarsUsedBy(const Stmt& stmt);
std::vector<Var> VarsDefinedBy(const Stmt& stmt);

bool Overlap(const absl::flat_hash_set<Var>& a, const absl::flat_hash_set<Var>& b);
// Whether the order of two statements with these effects could matter.
bool Interfere(const Effects& a, const Effects& b);

}  // namespace tenon

#endif  // TENON_IR_EFFECTS_H_
