#ifndef TENON_ANALYSIS_DEPENDENCE_CONSTANTS_H_
#define TENON_ANALYSIS_DEPENDENCE_CONSTANTS_H_

#include "absl/container/flat_hash_set.h"
#include "tenon/ir/expr.h"
#include "tenon/ir/function.h"

namespace tenon {

// Whether the buffer is an argument that is the same in every call, with a fixed layout.
bool IsConstantArgument(const PrimFunc& func, const Buffer& buffer);

// The top-level statements of a function that do the same in every call, and could run once before.
struct ConstantWork {
  // Requires: no blocks.
  explicit ConstantWork(const PrimFunc& func);

  absl::flat_hash_set<size_t> statements;  // By their positions.
  absl::flat_hash_set<Var> temporaries;    // The data variables of what they write.
};

}  // namespace tenon

#endif  // TENON_ANALYSIS_DEPENDENCE_CONSTANTS_H_
