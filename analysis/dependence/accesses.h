#ifndef TENON_ANALYSIS_DEPENDENCE_ACCESSES_H_
#define TENON_ANALYSIS_DEPENDENCE_ACCESSES_H_

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "absl/functional/function_ref.h"
#include "tenon/analysis/arith/analyzer.h"
#include "tenon/analysis/arith/relax.h"
#include "tenon/ir/data_type.h"
#include "tenon/ir/expr.h"
#include "tenon/ir/operation.h"
#include "tenon/ir/span.h"
#include "tenon/ir/stmt.h"

namespace tenon {

// One read or write under some statement, in terms of the loops in that
// statement and the variables outside it. Lets and block axes are replaced by
// their values, and matched buffers by their sources.
struct Access {
  Buffer buffer;  // Null for an access through a bare pointer.
  Var data;
  bool is_write = false;
  std::vector<Expr> indices;
  // Outermost first. After the real loops come synthetic ones: over a vector's lanes, over a
  // declared region's elements, and, with a null range, for an index that cannot be expressed.
  std::vector<Varying> loops;
  std::vector<Expr> conditions;  // Necessary for the access, and sufficient if complete.
  Span span;
  size_t depth = 0;  // How many of `loops` are real ones.
  bool conditions_are_complete = true;
  // Without a buffer: the distance from the pointer in elements of `unit`, or null if unknown.
  Expr offset;
  DataType unit;
  Stmt statement;                  // The innermost statement that holds the access.
  std::optional<BinaryOp> atomic;  // For both the read and the write of an atomic update.
};

// Replaces each expression in the access by `rewrite` of it.
void RewriteAccess(Access& access, absl::FunctionRef<Expr(const Expr&)> rewrite);

enum class InnerBlocks : uint8_t { kLookInside, kTrustRegions };

// In program order, without the accesses to memory that is allocated under `root`.
std::vector<Access> FindAccesses(const Stmt& root,
                                 InnerBlocks inner_blocks = InnerBlocks::kLookInside);

// Like FindAccesses, but includes the memory that is allocated under `root`.
std::vector<Access> FindAllAccesses(const Stmt& root);
// FindAccesses for just one buffer's memory.
std::vector<Access> AccessesOf(const Buffer& buffer, const Stmt& root);
// FindAllAccesses for just one buffer's memory.
std::vector<Access> UsesOf(const Buffer& buffer, const Stmt& root);

// The box that holds every element that some accesses of one buffer touch.
std::vector<Extremes> BoundingBox(const std::vector<Access>& accesses, Analyzer& analyzer);

// A dimension that is not bounded on both sides is taken whole.
BufferRegion RegionOf(const Buffer& buffer, const std::vector<Extremes>& box, Analyzer& analyzer);

}  // namespace tenon

#endif  // TENON_ANALYSIS_DEPENDENCE_ACCESSES_H_
