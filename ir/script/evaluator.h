#ifndef TENON_IR_SCRIPT_EVALUATOR_H_
#define TENON_IR_SCRIPT_EVALUATOR_H_

#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "tenon/ir/data_type.h"
#include "tenon/ir/expr.h"
#include "tenon/ir/script/lexer.h"
#include "tenon/ir/script/syntax.h"
#include "tenon/ir/script/value.h"
#include "tenon/ir/span.h"
#include "tenon/ir/stmt.h"

namespace tenon::script {

// Works out what Python expressions stand for, and keeps the names in scope.
class Evaluator {
 public:
  explicit Evaluator(std::shared_ptr<const Source> source);

  Span SpanOf(const Syntax& syntax) const;
  absl::Status Error(const Syntax& at, std::string_view message, std::string_view hint = "") const;

  absl::StatusOr<Value> Evaluate(const Syntax& syntax);
  // The dotted name, such as "T.grid", of what `syntax` is or calls. Else empty.
  std::string PathOf(const Syntax& syntax);
  absl::StatusOr<Arguments> EvaluateArguments(const Syntax& call);

  void Bind(const std::string& name, Value value);
  // Makes it an error to use the name's present binding again, unless that is the module's.
  void Withdraw(const std::string& name, const absl::Status& reason);
  void BindImport(const std::string& name, std::string_view path);
  // Makes `name` an object whose methods `function` answers.
  using Function = std::function<absl::StatusOr<Value>(const Arguments&)>;
  void BindObject(const std::string& name, Function function) {
    BindImport(name, name);
    functions_[name] = std::move(function);
  }
  bool IsBoundInInnermostScope(const std::string& name) const;
  // Whether a use of the name has reached the module's scope.
  bool WasLookedUp(const std::string& name) const { return looked_up_.contains(name); }
  void PushScope() { scopes_.emplace_back(); }
  void PopScope() { scopes_.pop_back(); }

  // The type of the elements behind a data pointer, for `A.data[i]`.
  void SetElementType(const Var& data, DataType type) { element_types_[data] = type; }

 private:
  absl::StatusOr<Value> LookUp(const Syntax& name);
  absl::StatusOr<Value> EvaluateNumber(const Syntax& number) const;
  absl::StatusOr<Value> EvaluateString(const Syntax& string) const;
  absl::StatusOr<Value> EvaluateMember(const Syntax& member);
  absl::StatusOr<Value> EvaluateCall(const Syntax& call);
  absl::StatusOr<Value> EvaluateSubscript(const Syntax& subscript);
  absl::StatusOr<Value> EvaluateBinary(const Syntax& binary);
  absl::StatusOr<Value> EvaluateConditional(const Syntax& conditional);
  absl::StatusOr<Value> EvaluateDict(const Syntax& dict);
  absl::StatusOr<Value> EvaluateLambda(const Syntax& lambda);
  absl::StatusOr<Value> SliceTuple(const Tuple& tuple, const Syntax& slice);
  absl::StatusOr<Value> SubscriptBuffer(const Buffer& buffer, const Syntax& subscript);
  absl::StatusOr<Subscript> EvaluateSlice(const Syntax& slice, const Expr& extent);
  // Appends the value of `item`, or its elements if it is starred.
  absl::Status AppendItem(const Syntax& item, Tuple& items);

  std::shared_ptr<const Source> source_;
  std::vector<absl::flat_hash_map<std::string, Value>> scopes_;
  absl::flat_hash_set<std::string> looked_up_;
  absl::flat_hash_map<std::string, Function> functions_;
  absl::flat_hash_map<Var, DataType> element_types_;
};

// `A.vload` and `A.vstore` take a mask with the lanes of the access, or None.
absl::StatusOr<Expr> ToMask(const Value& value, int lanes);

// Calls `bind` for each name in `target`, a name or a tuple, with its part of `value`.
absl::Status Unpack(const Syntax& target, const Value& value, const Evaluator& evaluator,
                    absl::FunctionRef<absl::Status(const Syntax& name, const Value& part)> bind);

}  // namespace tenon::script

#endif  // TENON_IR_SCRIPT_EVALUATOR_H_
