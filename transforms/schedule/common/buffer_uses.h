#ifndef TENON_TRANSFORMS_SCHEDULE_COMMON_BUFFER_USES_H_
#define TENON_TRANSFORMS_SCHEDULE_COMMON_BUFFER_USES_H_

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/functional/function_ref.h"
#include "tenon/analysis/dependence/accesses.h"
#include "tenon/ir/data_type.h"
#include "tenon/ir/expr.h"
#include "tenon/ir/function.h"
#include "tenon/ir/stmt.h"
#include "tenon/transforms/schedule/common/loop_tree.h"

namespace tenon {

// What steps ask about a buffer's uses, and how they change them.

bool IsArgument(const PrimFunc& func, const Buffer& buffer);
// Whether the function allocates the buffer, and uses its memory under no other name.
bool IsPlainTemporary(const PrimFunc& func, const Buffer& buffer);
// Whether every access of the buffer is to one element, with no mask.
bool HasOnlyScalarUses(const Buffer& buffer, const Stmt& root);
// Whether the buffer's shape mentions a variable that `loop` defines, its own included, and so may
// differ between iterations.
bool ShapeVariesIn(const Stmt& loop, const Buffer& buffer);

// Whether the access is known to be under no condition.
bool IsUnconditional(const Access& access);
// False only if neither the element that is accessed nor whether it is accessed depends on `vars`.
bool MayDependOn(Access access, const std::vector<Var>& vars);

// Whether a temporary carries no value from one iteration to another of the loops around the path's
// last statement.
bool IsIterationLocal(const PrimFunc& func, std::span<const Stmt> path, const Buffer& buffer);

// Whether a T.init under `stmt` uses the buffer and runs outside `stmt`, because its reduction
// starts at a loop further out.
bool InitEscapes(const PrimFunc& func, const Stmt& stmt, const Buffer& buffer);

using IndexMap = absl::FunctionRef<std::vector<Expr>(const std::vector<Expr>&)>;
// Makes each access and allocation of `from` one of `to`. A block that changes loses its regions.
Stmt Reindexed(const Stmt& root, const Buffer& from, const Buffer& to, IndexMap map);

// A fresh compact buffer, named after `like` and located there.
Buffer TemporaryLike(const Buffer& like, std::string_view suffix, DataType dtype,
                     std::vector<Expr> shape, std::string scope);

// Gives a suffix to each temporary whose name is taken, so that a schedule's text can name it.
PrimFunc WithDistinctBufferNames(const PrimFunc& func);

// What a block reads or writes: as it declares, or else in order of first use.
std::vector<Buffer> BuffersOf(const Block& block, Direction direction);

}  // namespace tenon

#endif  // TENON_TRANSFORMS_SCHEDULE_COMMON_BUFFER_USES_H_
