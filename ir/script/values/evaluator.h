#ifndef TENON_IR_SCRIPT_VALUES_EVALUATOR_H_
#define TENON_IR_SCRIPT_VALUES_EVALUATOR_H_

#include <cstddef>
#include <functional>
#include <list>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "tenon/ir/data_type.h"
#include "tenon/ir/expr.h"
#include "tenon/ir/script/python/syntax.h"
#include "tenon/ir/script/values/names.h"
#include "tenon/ir/script/values/value.h"
#include "tenon/ir/span.h"

namespace tenon::script {

// Works out what Python expressions stand for.
class Evaluator {
 public:
  explicit Evaluator(std::shared_ptr<const Source> source);

  Names& names() { return names_; }
  Span SpanOf(const Syntax& syntax) const;
  absl::Status Error(const Syntax& at, std::string_view message, std::string_view hint = "") const;

  absl::StatusOr<Value> Evaluate(const Syntax& syntax);
  // An expression that is not part of the source's syntax, such as one in a string.
  absl::StatusOr<Value> EvaluateText(std::string_view text, const Span& span);
  // The dotted name, such as "T.grid", of what `syntax` is or calls. Else empty.
  std::string PathOf(const Syntax& syntax);
  absl::StatusOr<Arguments> EvaluateArguments(const Syntax& call);
  // What an assignment gives its target, with the operator of one such as `+=` applied.
  absl::StatusOr<Value> ValueAssigned(const Syntax& assignment);
  // Binds a name, or a tuple of names. Any other target is an error.
  absl::Status Assign(const Syntax& target, const Value& value);

  // Calls `read` on the body of a closure, with its parameters bound.
  absl::Status Enter(const Closure& closure, const Arguments& call,
                     absl::FunctionRef<absl::Status(const Syntax& body)> read);
  Value MakeClosure(const Syntax& definition);

  // Makes `name` an object whose methods `function` answers. It gets each lambda as a Formula.
  using Function = std::function<absl::StatusOr<Value>(const Arguments&)>;
  void BindObject(const std::string& name, Function function);

  // What lies behind a pointer, for `p[i]`. Only the type need be known.
  struct Pointee {
    DataType element;
    Buffer buffer;
  };
  void SetPointee(const Var& pointer, Pointee pointee) { pointees_[pointer] = std::move(pointee); }

  // What holds for the function that is being read.
  struct Kernel {
    bool truncates_integers = false;  // With `/`, as in the oldest dialect.
    // What a quoted size such as "n" means before, or without, its declaration.
    absl::flat_hash_map<std::string, Var> sizes;
  };
  std::optional<Kernel>& kernel() { return kernel_; }

 private:
  absl::StatusOr<Value> EvaluateForm(const Syntax& syntax);
  absl::StatusOr<Value> LookUp(const Syntax& name);
  absl::StatusOr<Value> EvaluateMember(const Value& object, const Syntax& member);
  absl::StatusOr<Value> EvaluateCall(const Syntax& call);
  absl::StatusOr<Value> Call(const Value& callee, Arguments arguments);
  absl::StatusOr<Value> EvaluateBinary(const Syntax& binary);
  absl::StatusOr<Value> Apply(std::string_view op, const Value& a, const Value& b,
                              const Span& span);
  absl::StatusOr<Value> EvaluatePieces(const Syntax& chain);
  absl::StatusOr<Value> EvaluateConditional(const Syntax& conditional);
  absl::StatusOr<Value> EvaluateDict(const Syntax& dict);
  // Appends the value of `item`, or its elements if it is starred.
  absl::Status AppendItem(const Syntax& item, Tuple& items);
  absl::StatusOr<const Syntax*> ParseText(std::string_view text, const Span& span);
  absl::Status UnquoteLayout(Arguments& call);
  absl::Status Unquote(Value& size, bool is_fresh);
  Buffer BufferBehind(const Value& value) const;

  // In subscripts.cc.
  absl::StatusOr<Value> EvaluateSubscript(const Syntax& subscript);
  absl::StatusOr<Value> SliceTuple(const Tuple& tuple, const Syntax& slice);
  absl::StatusOr<Value> SubscriptBuffer(const Buffer& buffer, const Syntax& subscript);
  absl::StatusOr<Subscript> EvaluateSlice(const Syntax& slice, const Expr& extent);

  // In closures.cc.
  absl::Status ChargeExpansion(size_t bytes, const Span& span);
  absl::StatusOr<Value> CallClosure(const Closure& closure, const Arguments& call);
  // Returns the value of the first `return` that it reaches.
  absl::StatusOr<std::optional<Value>> RunPython(const Syntax& stmt);
  absl::Status Comprehend(const Syntax& comprehension, size_t clause, Tuple& items);
  // Traces a lambda whose parameters have the types of `identities`, or are int64 indices.
  absl::StatusOr<Value> ToFormula(const Value& lambda, std::vector<Expr> identities);
  absl::StatusOr<Value> CallWithFormula(const Arguments& call);

  std::shared_ptr<const Source> source_;
  Names names_;
  absl::flat_hash_map<std::string, Function> functions_;
  absl::flat_hash_map<Var, Pointee> pointees_;
  std::optional<Kernel> kernel_;
  std::list<std::pair<std::shared_ptr<const Source>, Syntax>> texts_;
  Span text_span_;  // Where the latest of `texts_` stands.
  Value previous_piece_;
  int depth_ = 0;
  int calls_ = 0;
  size_t bytes_spent_ = 0;
};

// Calls `bind` for each part of `target` that is no tuple, with its part of `value`.
absl::Status Unpack(const Syntax& target, const Value& value,
                    absl::FunctionRef<absl::Status(const Syntax& leaf, const Value& part)> bind);

}  // namespace tenon::script

#endif  // TENON_IR_SCRIPT_VALUES_EVALUATOR_H_
