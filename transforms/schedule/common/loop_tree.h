#ifndef TENON_TRANSFORMS_SCHEDULE_COMMON_LOOP_TREE_H_
#define TENON_TRANSFORMS_SCHEDULE_COMMON_LOOP_TREE_H_

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "tenon/analysis/arith/analyzer.h"
#include "tenon/ir/expr.h"
#include "tenon/ir/function.h"
#include "tenon/ir/semantics/reduction_nest.h"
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

// Where on a path the perfect nest directly around its last statement starts.
size_t NestStart(std::span<const Stmt> path);
// The end of a path, from just inside the last block around its last statement.
std::span<const Stmt> WithinBlock(std::span<const Stmt> path);
// Null for a block with no T.init.
std::optional<ReductionNest> ReductionOf(const PrimFunc& func, const Stmt& block);

// The most statements of the kinds that `counts` picks, or of any, that stand inside one another.
int DepthOf(const Stmt& stmt, bool (*counts)(const Stmt&) = nullptr);

// The names of the outermost blocks in a statement, which may be one itself.
std::vector<std::string> BlocksIn(const Stmt& stmt);
std::vector<Var> LoopsNamed(const PrimFunc& func, std::string_view name);

enum class Direction : uint8_t { kRead, kWrite };
// Of the blocks beside the one at the end of `path`: those before it that write what it reads, or
// those after it that read what it writes.
std::vector<std::string> Neighbours(const Path& path, Direction direction);

// `body` inside `loops`, whose own bodies are ignored.
Stmt InsideNewLoops(const std::vector<For>& loops, const Stmt& body);

// Both say "cannot VERB 'NAME': REASON".
absl::Status RefuseBlock(std::string_view verb, const Stmt& block, std::string_view reason);
absl::Status RefuseLoop(std::string_view verb, const For& loop, std::string_view reason);

}  // namespace tenon

#endif  // TENON_TRANSFORMS_SCHEDULE_COMMON_LOOP_TREE_H_
