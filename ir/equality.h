#ifndef TENON_IR_EQUALITY_H_
#define TENON_IR_EQUALITY_H_

#include <cstddef>
#include <vector>

#include "tenon/ir/expr.h"
#include "tenon/ir/function.h"
#include "tenon/ir/stmt.h"

namespace tenon {

// Whether two pieces of IR are the same but for spans, and for the names and
// identities of what they define. Free variables and buffers must be identical.
bool StructurallyEqual(const Expr& a, const Expr& b);
bool StructurallyEqual(const std::vector<Expr>& a, const std::vector<Expr>& b);
bool StructurallyEqual(const Stmt& a, const Stmt& b);
bool StructurallyEqual(const PrimFunc& a, const PrimFunc& b);
// Also compares the functions' names.
bool StructurallyEqual(const Module& a, const Module& b);

// Equal for structurally equal IR. Like absl::Hash, it differs between processes.
size_t StructuralHash(const Expr& expr);
size_t StructuralHash(const Stmt& stmt);
size_t StructuralHash(const PrimFunc& func);

}  // namespace tenon

#endif  // TENON_IR_EQUALITY_H_
