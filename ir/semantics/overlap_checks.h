#ifndef TENON_IR_SEMANTICS_OVERLAP_CHECKS_H_
#define TENON_IR_SEMANTICS_OVERLAP_CHECKS_H_

#include <string_view>
#include <vector>

#include "tenon/ir/expr.h"
#include "tenon/ir/stmt.h"

namespace tenon {

// Where one argument's bytes are during a call, as int64 expressions.
struct Footprint {
  Buffer buffer;
  bool is_written;
  Expr memory;  // Tells apart the buffers of a GPU. Null on the CPU, which has one memory.
  Expr begin;
  Expr end;
};

// The scope of the scratch memory that the checks use, which is the CPU's even in a call for a GPU.
inline constexpr std::string_view kHostScope = "host";

// Refuses a call in which a written argument overlaps another, and names both. A few arguments are
// compared in pairs. Many are sorted by address, so the code grows as n and its time as n log n.
Stmt OverlapChecks(const std::vector<Footprint>& footprints);

}  // namespace tenon

#endif  // TENON_IR_SEMANTICS_OVERLAP_CHECKS_H_
