#ifndef TENON_TRANSFORMS_SCHEDULE_COMMON_SCOPES_H_
#define TENON_TRANSFORMS_SCHEDULE_COMMON_SCOPES_H_

#include <string_view>

#include "absl/container/flat_hash_set.h"
#include "tenon/ir/expr.h"
#include "tenon/ir/function.h"
#include "tenon/ir/stmt.h"

namespace tenon {

// To a schedule, a scope is a wish. Its steps treat every loop as serial and every temporary as
// living where it is allocated. A temporary has the scope "shared" or "local" only while a GPU's
// threads then see the same, and else "unplaced.shared" or "unplaced.local", which are ordinary.

bool WantsShared(const Buffer& buffer);

Stmt WithScope(const Stmt& body, const Buffer& buffer, std::string_view scope);

// Grants each wish that it can, moving an allocation into a kernel if need be, and suspends the
// others. It leaves alone the memory in `fixed`.
PrimFunc SettleScopes(const PrimFunc& func, const absl::flat_hash_set<Var>& fixed);

}  // namespace tenon

#endif  // TENON_TRANSFORMS_SCHEDULE_COMMON_SCOPES_H_
