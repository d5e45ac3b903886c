#ifndef TENON_TRANSFORMS_SCHEDULE_COMMON_SCOPES_H_
#define TENON_TRANSFORMS_SCHEDULE_COMMON_SCOPES_H_

#include <string_view>

#include "absl/container/flat_hash_set.h"
#include "tenon/ir/expr.h"
#include "tenon/ir/function.h"
#include "tenon/ir/stmt.h"

namespace tenon {

// To a schedule, a scope is a request. Steps treat every loop as serial, and every temporary as
// living where it is allocated. A temporary has the scope "shared" or "local" only while a GPU's
// threads would read the same values there as a serial run does. Otherwise its scope is
// "unplaced.shared" or "unplaced.local", which is ordinary memory.

bool WantsShared(const Buffer& buffer);

Stmt WithScope(const Stmt& body, const Buffer& buffer, std::string_view scope);

// Grants each request that is safe, moving an allocation into a kernel if need be, and marks the
// others as unplaced. Leaves alone the memory in `fixed`.
PrimFunc SettleScopes(const PrimFunc& func, const absl::flat_hash_set<Var>& fixed);

}  // namespace tenon

#endif  // TENON_TRANSFORMS_SCHEDULE_COMMON_SCOPES_H_
