#ifndef TENON_TRANSFORMS_SCHEDULE_LOOP_TREE_H_
#define TENON_TRANSFORMS_SCHEDULE_LOOP_TREE_H_

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "tenon/analysis/arith/analyzer.h"
#include "tenon/ir/expr.h"
#include "tenon/ir/function.h"
#include "tenon/ir/stmt.h"

namespace tenon {

// The statements from a function's body down to one of them, inclusive.
using Path = std::vector<Stmt>;

absl::StatusOr<Path> PathToLoop(const PrimFunc& func, const Var& loop);
absl::StatusOr<Path> PathToBlock(const PrimFunc& func, std::string_view name);

// The loops on a path, outermost first.
std::vector<const For*> LoopsOn(std::span<const Stmt> path);

// `func` with the last statement of `path` replaced.
PrimFunc ReplaceAt(const PrimFunc& func, std::span<const Stmt> path, const Stmt& replacement);

// Tells `analyzer` what holds just outside the last statement of `path`.
void AssumeOutside(std::span<const Stmt> path, Analyzer& analyzer);

// `func` with the buffer's allocation removed. The body is the same object if there is none.
PrimFunc WithoutAllocation(const PrimFunc& func, const Buffer& buffer);

// `wanted`, with a suffix if a block has that name.
std::string UnusedBlockName(const PrimFunc& func, const std::string& wanted);

}  // namespace tenon

#endif  // TENON_TRANSFORMS_SCHEDULE_LOOP_TREE_H_
