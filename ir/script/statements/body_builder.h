#ifndef TENON_IR_SCRIPT_STATEMENTS_BODY_BUILDER_H_
#define TENON_IR_SCRIPT_STATEMENTS_BODY_BUILDER_H_

#include <cstddef>
#include <string>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "tenon/ir/data_type.h"
#include "tenon/ir/expr.h"
#include "tenon/ir/script/statements/dialect.h"
#include "tenon/ir/script/statements/header.h"
#include "tenon/ir/script/values/evaluator.h"
#include "tenon/ir/script/values/value.h"
#include "tenon/ir/span.h"
#include "tenon/ir/stmt.h"

namespace tenon::script {

// Collects the statements of a function as they are read, and names what they define.
class BodyBuilder {
 public:
  BodyBuilder(Evaluator& evaluator, Dialect dialect) : evaluator_(evaluator), dialect_(dialect) {}

  Evaluator& evaluator() { return evaluator_; }
  Dialect dialect() const { return dialect_; }
  Header::Scope& scope() { return scope_; }
  int nesting() const { return nesting_; }

  // Collects what `read` emits, in a scope of its own. `header` is that of the function or the
  // block whose suite this is, or null.
  absl::StatusOr<Stmt> InSuite(Header* header, absl::FunctionRef<absl::Status()> read);
  // These three are about the present suite.
  Header* header() const { return suite_->header; }
  bool IsWrapped() const { return !suite_->wrappers.empty(); }
  bool IsLoopBody() const { return IsWrapped() && suite_->wrappers.front().second.As<For>(); }

  absl::Status Emit(Stmt stmt);
  template <class Node>
  absl::Status Emit(Node node, const Span& span) {
    return Emit(Stmt(std::move(node), span));
  }
  // Makes the rest of the suite the body of `node`.
  template <class Node>
  absl::Status Wrap(Node node, const Span& span) {
    node.body = Seq({});
    return Wrap(Stmt(std::move(node), span));
  }
  absl::StatusOr<Var> OpenLoop(const std::string& name, const Range& range, For loop,
                               const Span& span);
  absl::Status EmitLet(const std::string& name, const Expr& value, const Span& span);
  // `place` is what reading the target would give.
  absl::Status Store(const Value& place, const Value& value, const Value& mask = {});

  void Name(const std::string& name, Value value);
  // DefineVar's variable has a value. DeclareVar's gets one later, from a layout or a T.Let.
  Var DefineVar(const std::string& name, DataType type, const Span& span);
  Var DeclareVar(const std::string& name, const VarDeclaration& declared, const Span& span);
  Buffer DeclareBuffer(const std::string& name, BufferNode node);
  // `value` with its loads bound to lets, so that memory is read here and not at each use.
  Value BindLoads(const std::string& name, Value value);
  // An initializer runs apart from the body, so it gets its own copy of the lets above it.
  Stmt WithLetsItUses(const Stmt& init) const;

  // Buffers that wait for a T.realize.
  absl::flat_hash_set<Buffer>& unrealized() { return unrealized_; }
  // The thread of each variable that T.launch_thread has defined.
  absl::flat_hash_map<Var, std::string>& threads() { return threads_; }

 private:
  struct Suite {
    std::vector<Stmt> stmts;
    // Statements that take all of `stmts` from some position on as their body.
    std::vector<std::pair<size_t, Stmt>> wrappers;
    Header* header = nullptr;
  };

  absl::Status Wrap(Stmt wrapper);

  Evaluator& evaluator_;
  Dialect dialect_;
  Suite* suite_ = nullptr;
  int nesting_ = 0;
  Header::Scope scope_;
  absl::flat_hash_set<Buffer> unrealized_;
  absl::flat_hash_map<Var, std::string> threads_;
};

}  // namespace tenon::script

#endif  // TENON_IR_SCRIPT_STATEMENTS_BODY_BUILDER_H_
