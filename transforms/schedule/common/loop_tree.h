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
#include "tenon/ir/rewrite.h"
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
// An analyzer that knows the same, and the ranges of the function's sizes.
Analyzer AnalyzerAt(const PrimFunc& func, std::span<const Stmt> path);

// `func` with the buffer's allocation removed. The body is the same object if there is none.
PrimFunc WithoutAllocation(const PrimFunc& func, const Buffer& buffer);
// `func` with the buffer allocated first in the body of the loop that ends `path`.
PrimFunc WithAllocationInLoop(const PrimFunc& func, const Path& path, const Buffer& buffer);

// `wanted`, with a suffix if a block has that name.
std::string UnusedBlockName(const PrimFunc& func, const std::string& wanted);

// Where on a path the perfect nest directly around its last statement starts.
size_t NestStart(std::span<const Stmt> path);
// The statement that a perfect nest of loops runs, or `nest` itself if it is no loop.
Stmt InnermostBody(Stmt nest);
// The end of a path, from just inside the last block around its last statement.
std::span<const Stmt> WithinBlock(std::span<const Stmt> path);
// The loops that a block's T.init reduces over. Null for a block with no T.init.
std::optional<ReductionNest> ReductionOf(const PrimFunc& func, const Stmt& block);
// The block's update alone. Its declared reads are dropped, as they need not list the accumulator.
Stmt WithoutInit(const Stmt& block);
// The value of each of a block's axes, in terms of the loops outside.
VarMap AxisValues(const Block& block);

// The depth of nesting in `stmt`. If `counts` is given, only the statements that it picks count.
int DepthOf(const Stmt& stmt, bool (*counts)(const Stmt&) = nullptr);

// The names of the outermost blocks in a statement, which may be one itself.
std::vector<std::string> BlocksIn(const Stmt& stmt);
std::vector<Var> LoopsNamed(const PrimFunc& func, std::string_view name);

enum class Direction : uint8_t { kRead, kWrite };
// Of the blocks beside the one at the end of `path`: its earlier producers for kRead, and its later
// consumers for kWrite.
std::vector<std::string> ProducersOrConsumers(const Path& path, Direction direction);

// Puts the guard in block predicates where it can, so that the nest stays perfect.
Stmt WithGuard(const Stmt& stmt, const Expr& guard);

// `body` inside `loops`, whose own bodies are ignored.
Stmt InsideNewLoops(const std::vector<For>& loops, const Stmt& body);

// All three say "cannot VERB 'NAME': REASON".
absl::Status RefuseBlock(std::string_view verb, const Stmt& block, std::string_view reason);
absl::Status RefuseLoop(std::string_view verb, const For& loop, std::string_view reason);
absl::Status RefuseBuffer(std::string_view verb, const Buffer& buffer, std::string_view reason);

}  // namespace tenon

#endif  // TENON_TRANSFORMS_SCHEDULE_COMMON_LOOP_TREE_H_
