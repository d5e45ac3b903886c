#ifndef TENON_ANALYSIS_DEPENDENCE_CONSTANTS_H_
#define TENON_ANALYSIS_DEPENDENCE_CONSTANTS_H_

#include <string_view>

#include "absl/container/flat_hash_set.h"
#include "tenon/ir/expr.h"
#include "tenon/ir/function.h"

namespace tenon {

// On a function: the names of the tensors that are the same in every call, each between spaces.
inline constexpr std::string_view kConstantsKey = "tenon.constants";

// Whether it depends on no size.
bool HasFixedLayout(const Buffer& buffer);

// Whether the buffer is such an argument, with a fixed layout.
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
