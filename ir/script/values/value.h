#ifndef TENON_IR_SCRIPT_VALUES_VALUE_H_
#define TENON_IR_SCRIPT_VALUES_VALUE_H_

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "tenon/ir/data_type.h"
#include "tenon/ir/expr.h"
#include "tenon/ir/scalar.h"
#include "tenon/ir/span.h"
#include "tenon/ir/stmt.h"
#include "tenon/ir/target.h"

namespace tenon::script {

struct Scope;
struct Syntax;
struct Value;

// A Python bool, int or float: a bool, an int64 (or uint64), or a float64. It
// takes a script type only when it meets one.
struct Literal {
  Scalar number;
};

// Something imported, by its dotted name. The script namespace is "T" under any alias.
struct Imported {
  std::string path;
};

// One position of a subscript: a point, which has no extent, or a slice with an optional step.
struct Subscript {
  Range range;
  bool is_slice = false;
  int64_t step = 1;
};

// `A[i, a:b]`, which its use makes a load, a store or a region.
struct Selection {
  Buffer buffer;
  std::vector<Subscript> subscripts;
  bool is_variable = false;  // A name that stands for this can be assigned again.
};

// `T.Buffer(...)` or `T.int32()`, before an assignment names it.
struct BufferDeclaration {
  Buffer unnamed;
};
struct VarDeclaration {
  DataType type;
  DataType pointee = kVoid;
  bool can_change = false;
};

// The result of `T.env_thread` or `T.iter_var`.
struct ThreadName {
  std::string thread;
  std::string variable;
};

// A `def` or a lambda, which is read anew at each call.
struct Closure {
  const Syntax* definition;
  Scope* scope;  // Null for a macro that sees its caller's names.
  bool is_macro = false;
};

// A @T.prim_func, as its callers see it. A type that is not known yet is void.
struct Callee {
  std::string name;
  std::vector<DataType> parameters;
  DataType result;
};

struct Class {
  const Scope* members;
};

using Tuple = std::vector<Value>;

struct Dict {
  Tuple keys;
  Tuple values;
};

// What a Python expression in a script stands for, and where it was written.
struct Value {
  // A status stands for a name whose value could not be worked out.
  std::variant<std::monostate, Literal, std::string, Expr, Buffer, Selection, Tuple, Dict, Imported,
               BufferDeclaration, VarDeclaration, ThreadName, Target, Formula, Closure, Callee,
               Class, absl::Status>
      held;
  Span span;

  template <class T>
  const T* As() const {
    return std::get_if<T>(&held);
  }
  // The variable that this is, or null.
  Var AsVar() const { return As<Expr>() ? Var::From(*As<Expr>()) : Var(); }
  bool is_none() const { return As<std::monostate>() != nullptr; }
};

Value IntValue(int64_t number, const Span& span);
Value BoolValue(bool truth, const Span& span);
// A value with the expression's own span.
Value ValueOf(Expr expr);

// The error for a value that is not `expected`.
absl::Status Mismatch(const Value& value, std::string_view expected);

// Python's view of constants. The truth of anything else is known only at run time.
std::optional<bool> TruthOf(const Value& value);
bool AreSameConstant(const Value& a, const Value& b);

// Whether it is a buffer of shape (1,), whose bare name tirx takes for its element.
bool IsOneElement(const Value& value);

// A bare integer is int32, or 64 bits wide if it must be; a bare float is float32.
absl::StatusOr<Expr> ToExpr(const Value& value);
// Converts as a store does. A literal goes straight to `type`, and keeps its precision.
absl::StatusOr<Expr> ToExprOf(DataType type, const Value& value);
absl::StatusOr<Expr> ToNumber(const Value& value);
absl::StatusOr<Expr> ToScalarInteger(const Value& value);
// A number counts as true unless it is zero.
absl::StatusOr<Expr> ToCondition(const Value& value);
absl::StatusOr<Expr> ToScalarCondition(const Value& value);
absl::StatusOr<int64_t> ToConstantInt(const Value& value);
absl::StatusOr<int> ToLanes(const Value& value);
absl::StatusOr<std::string> ToText(const Value& value);
absl::StatusOr<DataType> ToDataType(const Value& value);
absl::StatusOr<Var> ToPointer(const Value& value);
// A lone value counts as a tuple of one, and None as an empty one.
Tuple ToItems(const Value& value);
absl::StatusOr<std::vector<Expr>> ToScalarIntegers(const Value& value);
absl::StatusOr<BufferRegion> ToRegion(const Value& value);
// A slice of constant length becomes a ramp.
absl::StatusOr<std::vector<Expr>> ToIndices(const Selection& selection, const Span& span);
absl::StatusOr<AttrValue> ToAttrValue(const Value& value);
absl::StatusOr<Annotations> ToAnnotations(const Value& value);

// The evaluated arguments of a call.
struct Arguments {
  std::string callee;  // Such as "T.axis.remap".
  Span span;
  Tuple positional;
  std::vector<std::pair<std::string, Value>> keywords;

  // One value for each of `names`, of which the first `required` must be given.
  // The others default to None.
  absl::StatusOr<Tuple> Bind(absl::Span<const std::string_view> names, size_t required) const;
  // Like Bind with every name required, but ignores the redundant `dtype=` of a maths call.
  absl::StatusOr<Tuple> Operands(absl::Span<const std::string_view> names) const;
  // Null if it is not given.
  const Value* Keyword(std::string_view name) const;
};

// The entry for `name` in a table of names.
template <class T, size_t kSize>
std::optional<T> FindIn(const std::pair<std::string_view, T> (&table)[kSize],
                        std::string_view name) {
  for (const auto& [key, entry] : table) {
    if (key == name) return entry;
  }
  return std::nullopt;
}

// A function that gives a value, by its canonical path.
struct Builtin {
  std::string_view name;
  absl::StatusOr<Value> (*call)(const Arguments&);
};

}  // namespace tenon::script

#endif  // TENON_IR_SCRIPT_VALUES_VALUE_H_
