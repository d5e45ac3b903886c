#ifndef TENON_TRANSFORMS_SCHEDULE_COMMON_BUFFER_USES_H_
#define TENON_TRANSFORMS_SCHEDULE_COMMON_BUFFER_USES_H_

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/functional/function_ref.h"
#include "tenon/ir/data_type.h"
#include "tenon/ir/expr.h"
#include "tenon/ir/function.h"
#include "tenon/ir/stmt.h"
#include "tenon/transforms/schedule/common/loop_tree.h"

namespace tenon {

// What steps ask about a buffer's uses, and how they change them.

// Whether the function allocates it, and uses its memory under no other name.
bool IsPlainTemporary(const PrimFunc& func, const Buffer& buffer);
// Whether every access of it is to one element, with no mask.
bool HasOnlyScalarUses(const Buffer& buffer, const Stmt& root);

// Whether a temporary carries no value from one iteration to another of the loops around the path's
// last statement.
bool IsConfined(const PrimFunc& func, std::span<const Stmt> path, const Buffer& buffer);

// Whether a T.init under `stmt` uses the buffer, and runs outside it because its reduction starts
// there.
bool InitEscapes(const PrimFunc& func, const Stmt& stmt, const Buffer& buffer);

using IndexMap = absl::FunctionRef<std::vector<Expr>(const std::vector<Expr>&)>;
// Makes each access and allocation of `from` one of `to`. A block that changes loses its regions.
Stmt Reindexed(const Stmt& root, const Buffer& from, const Buffer& to, IndexMap map);
// The same for blocks that `after` has and `before` has not.
Stmt WithoutStaleRegions(const Stmt& before, const Stmt& after);

// A fresh compact buffer, named after `like` and located there.
Buffer TemporaryLike(const Buffer& like, std::string_view suffix, DataType dtype,
                     std::vector<Expr> shape, std::string scope);

// Every buffer that the function defines, its arguments first.
std::vector<Buffer> BuffersOf(const PrimFunc& func);
// Gives a suffix to each temporary whose name is taken, so that a schedule's text can name it.
PrimFunc WithDistinctBufferNames(const PrimFunc& func);

// What a block reads or writes: as it declares, or else in order of first use.

std::vector<Buffer> BuffersOf(const Block& block, Direction direction);

}  // namespace tenon

#endif  // TENON_TRANSFORMS_SCHEDULE_COMMON_BUFFER_USES_H_
