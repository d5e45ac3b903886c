#ifndef TENON_TRANSFORMS_PROGRAM_DATAFLOW_H_
#define TENON_TRANSFORMS_PROGRAM_DATAFLOW_H_

#include <vector>

#include "absl/algorithm/container.h"
#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "tenon/analysis/arith/analyzer.h"
#include "tenon/ir/expr.h"
#include "tenon/ir/function.h"
#include "tenon/ir/program.h"
#include "tenon/ir/span.h"
#include "tenon/ir/stmt.h"

namespace tenon {

// One top-level statement of a function, and what it does with the function's buffers.
struct Statement {
  bool Writes(const Buffer& buffer) const { return absl::c_linear_search(writes, buffer); }

  Stmt stmt;
  std::vector<Buffer> buffers;  // All that it uses, in order of first use.
  std::vector<Buffer> writes;
  std::vector<Buffer>
      overwrites;              // It writes all of these, and reads nothing that they held before.
  std::vector<Buffer> mapped;  // It reads each element of these for the same element of its result.
  std::vector<Buffer> summed;  // It reduces these, and uses each of their elements just once.
  bool is_reduction = false;
  bool is_product = false;  // A reduction over two buffers at once, as a convolution is.
  bool calls_c = false;
  bool checks_data = false;  // It has an assertion or a gather, whose failure names its place.
  bool is_constant = false;  // It can run while the function is compiled.
  bool is_piece = false;     // It writes one of the parts of a concatenation.
};

// A function's statements, and the memory that they pass values in.
struct Dataflow {
  // A weight's table is moved from its buffer to `constants`. Unless `may_cut`, the statements
  // become one. Otherwise a temporary that is overwritten becomes a new one each time, and one that
  // may be read before it is written is cleared first.
  //
  // Requires: int64 indices, hoisted tables, no matched buffers.
  static absl::StatusOr<Dataflow> Of(const PrimFunc& func, bool may_cut);

  Statement Describe(const Stmt& stmt) const;
  // Knows the function's sizes, and what it checks of them.
  Analyzer NewAnalyzer() const;

  PrimFunc func;
  std::vector<Stmt> checks;
  std::vector<Statement> statements;
  absl::flat_hash_map<Var, Buffer> buffers;  // By their data variables.
  absl::flat_hash_set<Buffer> temporaries;
  absl::flat_hash_map<Buffer, Table> constants;
  absl::flat_hash_map<Buffer, Program::View> views;
};

// Plain loops that store `value(indices)` in each element of a buffer, or of the part that
// `extents` span from `starts`.
Stmt LoopsOver(const Buffer& buffer, const std::vector<Range>& part,
               absl::FunctionRef<Expr(const std::vector<Expr>& indices)> value, const Span& span);

}  // namespace tenon

#endif  // TENON_TRANSFORMS_PROGRAM_DATAFLOW_H_
