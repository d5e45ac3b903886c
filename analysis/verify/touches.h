#ifndef TENON_ANALYSIS_VERIFY_TOUCHES_H_
#define TENON_ANALYSIS_VERIFY_TOUCHES_H_

#include <string>
#include <vector>

#include "tenon/ir/data_type.h"
#include "tenon/ir/expr.h"
#include "tenon/ir/span.h"
#include "tenon/ir/stmt.h"

namespace tenon {

// One scalar element that a statement itself reads or writes, as that statement spells it.
struct Touch {
  Buffer buffer;  // Null for an access through a bare pointer, whose one index counts in `unit`.
  Var data;
  DataType unit;
  std::vector<Expr> indices;
  Expr guard;  // What decides, within the statement, whether it happens. Null means true.
  bool is_write = false;
  Span span;
};

// The touches of `stmt` itself, without those of the statements under it. Each comes after the
// loads in its indices and guard. A contiguous vector counts with its two ends.
std::vector<Touch> TouchesOf(const Stmt& stmt);

// The touch in the script's own words, or else as a script would have it.
std::string Spelling(const Touch& touch);

}  // namespace tenon

#endif  // TENON_ANALYSIS_VERIFY_TOUCHES_H_
