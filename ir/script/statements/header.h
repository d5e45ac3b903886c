#ifndef TENON_IR_SCRIPT_STATEMENTS_HEADER_H_
#define TENON_IR_SCRIPT_STATEMENTS_HEADER_H_

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "tenon/ir/expr.h"
#include "tenon/ir/function.h"
#include "tenon/ir/rewrite.h"
#include "tenon/ir/script/values/names.h"
#include "tenon/ir/script/values/value.h"
#include "tenon/ir/span.h"
#include "tenon/ir/stmt.h"

namespace tenon::script {

// Collects what a function or a block says about itself among its first
// statements: T.axis, T.reads, T.where, T.match_buffer, T.func_attr, ...
//
// These come into effect before the statements around them, so lets that
// precede them in the text are replaced by their values.
class Header {
 public:
  // Exactly one is given, and is filled in.
  explicit Header(PrimFunc* func) : func_(func) {}
  explicit Header(Block* block) : block_(block) {}

  Block* block() const { return block_; }
  static bool Handles(std::string_view callee);

  // The ranges of the loops and axes in scope, and the variables that have a value.
  struct Scope {
    absl::flat_hash_map<Var, Range> ranges;
    absl::flat_hash_set<Var> defined;
  };

  // Applies a call, and returns the value of its target. `names` are those it is assigned to.
  absl::StatusOr<Value> Apply(const Arguments& call, const std::vector<std::string>& names,
                              Scope& scope);

  // The finished block, after the views that its body declares and its regions or its T.init use.
  Stmt FinishBlock(const Span& span);

  void NoteLet(const Var& var, const Expr& value);
  // The buffer with its layout free of lets, or nothing if that cannot be.
  std::optional<BufferNode> Hoisted(BufferNode node) const;

 private:
  absl::Status SetFunctionAttributes(const Arguments& call);
  absl::Status AddRegions(const Arguments& call);
  absl::StatusOr<Value> Remap(const Arguments& call, const std::vector<std::string>& names,
                              Scope& scope);
  absl::StatusOr<Value> DeclareAxis(const Arguments& call, const std::string& name, Scope& scope);
  Value AddAxis(const std::string& name, AxisKind kind, Range domain, Expr value, const Span& span,
                Scope& scope);
  absl::StatusOr<Value> Match(const Arguments& call, const std::string& name, Scope& scope);
  BufferRegion WithoutLets(BufferRegion region) const;
  // `expr` without lets or the block's own axes, so that it can be evaluated outside the block.
  Expr FromOutside(const Expr& expr) const;

  PrimFunc* func_ = nullptr;
  Block* block_ = nullptr;
  VarMap lets_;
  absl::flat_hash_set<Var> opaque_lets_;  // Lets that read memory, or are too large to inline.
};

// The variables of a buffer's layout that have no value yet, which it then defines.
std::vector<Var> DefineSizes(const BufferNode& buffer, Header::Scope& scope);

}  // namespace tenon::script

#endif  // TENON_IR_SCRIPT_STATEMENTS_HEADER_H_
