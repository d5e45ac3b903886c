#include "tenon/driver/aot/c_shapes.h"

#include <cstdint>
#include <optional>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/container/flat_hash_map.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "absl/strings/substitute.h"
#include "tenon/driver/call.h"
#include "tenon/driver/compile.h"
#include "tenon/ir/attributes.h"
#include "tenon/ir/build.h"
#include "tenon/ir/data_type.h"
#include "tenon/ir/expr.h"
#include "tenon/ir/operation.h"
#include "tenon/ir/semantics/entry_checks.h"
#include "tenon/ir/visit.h"
#include "tenon/support/diagnostic.h"
#include "tenon/support/lists.h"
#include "tenon/support/try.h"

namespace tenon {
namespace {

// C's own `/` and `%` round toward zero. No extent's formula divides by zero in a call that the
// entry accepts.
std::string_view FormatOf(BinaryOp op) {
  constexpr std::string_view kFormats[] = {"($0 + $1)",
                                           "($0 - $1)",
                                           "($0 * $1)",
                                           "($0 / $1)",
                                           "($0 % $1)",
                                           "($0 / $1 - ($0 % $1 != 0 && ($0 < 0) != ($1 < 0)))",
                                           "(($0 % $1 + $1) % $1)",
                                           "($1 < $0 ? $1 : $0)",
                                           "($0 < $1 ? $1 : $0)",
                                           "($0 == $1)",
                                           "($0 != $1)",
                                           "($0 < $1)",
                                           "($0 <= $1)",
                                           "($0 > $1)",
                                           "($0 >= $1)",
                                           "($0 && $1)",
                                           "($0 || $1)"};
  static_assert(std::size(kFormats) == static_cast<int>(BinaryOp::kOr) + 1);
  return kFormats[static_cast<int>(op)];
}

std::string CNumberType(DataType type) {
  if (type.is_float()) return type.bits == 64 ? "double" : "float";
  return type.is_integer() ? type.name() + "_t" : "int";
}

// Gives each operation a variable of its own, so that it rounds as in the kernel and is written
// once.
class FormulaWriter {
 public:
  bool Knows(const Var& var) const { return names_.contains(var); }
  void Define(const Var& var, std::string name) { names_[var] = std::move(name); }

  absl::StatusOr<std::string> Write(const Expr& expr) {
    if (const Var var = Var::From(expr)) {
      if (!Knows(var)) return Refusal("no input decides '", var.name(), "'");
      return names_[var];
    }
    if (const std::optional<int64_t> number = AsInt(expr); number > INT64_MIN)
      return absl::StrCat(*number < 0 ? "(" : "", *number, *number < 0 ? ")" : "");
    const std::string value = TENON_TRY(ValueOf(expr));
    std::string name = absl::StrCat("tenon_", ++count_);
    absl::StrAppend(&declarations_, "  const ", CNumberType(expr.type()), " ", name, " = ", value,
                    ";\n");
    return name;
  }

  const std::string& declarations() const { return declarations_; }

 private:
  absl::StatusOr<std::string> ValueOf(const Expr& expr) {
    if (const auto* constant = expr.As<Constant>())
      return absl::StrFormat("%.17g", constant->value.ToDouble());
    if (const auto* cast = expr.As<Cast>())
      return Formatted(cast->type.is_bool() ? "$0 != 0" : "(" + CNumberType(cast->type) + ")$0",
                       {cast->value});
    if (const auto* binary = expr.As<Binary>())
      return Formatted(FormatOf(binary->op), {binary->a, binary->b});
    if (const auto* negation = expr.As<Not>()) return Formatted("!$0", {negation->value});
    if (const auto* choice = expr.As<Select>())
      return Formatted("$0 ? $1 : $2", {choice->condition, choice->if_true, choice->if_false});
    const auto* call = expr.As<Call>();
    if (call != nullptr && call->callee == Intrinsic::kIfThenElse)
      return Formatted("$0 ? $1 : $2", call->args);
    if (call != nullptr && call->callee == Intrinsic::kAbs)
      return Formatted("$0 < 0 ? -$0 : $0", call->args);
    if (call == nullptr || InfoOf(call->callee).signature != Signature::kFloat ||
        call->args.size() > 2 || call->callee == Intrinsic::kRsqrt ||
        call->callee == Intrinsic::kSigmoid)
      return Refusal("C has no such operation");
    return Formatted(
        absl::StrCat(
            "__builtin_", call->callee == Intrinsic::kRound ? "rint" : InfoOf(call->callee).name,
            expr.type().bits == 64 ? "" : "f", call->args.size() == 1 ? "($0)" : "($0, $1)"),
        call->args);
  }

  absl::StatusOr<std::string> Formatted(std::string_view format,
                                        const std::vector<Expr>& operands) {
    std::vector<std::string> names =
        TENON_TRY(TryMap(operands, [&](const Expr& each) { return Write(each); }));
    names.resize(3);
    return absl::Substitute(format, names[0], names[1], names[2]);
  }

  absl::flat_hash_map<Var, std::string> names_;
  std::string declarations_;
  int count_ = 0;
};

std::string ArgumentName(size_t position) { return absl::StrCat("tenon_argument_", position); }

std::string ExtentInC(size_t position, size_t d) {
  return absl::StrCat(ArgumentName(position), "->shape[", d, "]");
}

absl::StatusOr<std::string> BodyFor(const PrimFunc& func) {
  const std::vector<size_t> outputs =
      Without(OutputsOf(func), [&](size_t p) { return IsState(func, func.params[p]); });
  FormulaWriter writer;
  std::string statements;
  for (size_t p = 0; p < func.params.size(); ++p) {
    if (!func.params[p].buffer && func.params[p].var.type().is_integer())
      writer.Define(func.params[p].var, ArgumentName(p));
  }
  for (size_t p = 0; p < func.params.size(); ++p) {
    const Buffer& buffer = func.params[p].buffer;
    if (absl::c_linear_search(outputs, p)) continue;
    absl::StrAppend(&statements, "  (void)", ArgumentName(p), ";\n");
    for (size_t d = 0; buffer && d < buffer->shape.size(); ++d) {
      const std::vector<Var> unknowns =
          Without(VarsOf(buffer->shape[d]), [&](const Var& var) { return writer.Knows(var); });
      const Var extent("extent", kInt64);
      writer.Define(extent, ExtentInC(p, d));
      if (const Expr solved =
              unknowns.size() == 1 ? SolveFor(unknowns[0], buffer->shape[d], extent) : Expr())
        writer.Define(unknowns[0], TENON_TRY(writer.Write(solved)));
    }
  }
  bool varies = false;
  for (const size_t p : outputs) {
    const std::vector<Expr>& shape = func.params[p].buffer->shape;
    if (shape.empty()) absl::StrAppend(&statements, "  (void)", ArgumentName(p), ";\n");
    for (size_t d = 0; d < shape.size(); ++d) {
      varies |= !AsInt(shape[d]);
      absl::StrAppend(&statements, "  ", ExtentInC(p, d), " = ", TENON_TRY(writer.Write(shape[d])),
                      ";\n");
    }
  }
  if (!varies) return Refusal("the shapes are fixed");
  return writer.declarations() + statements;
}

}  // namespace

std::string CShapesFunctionFor(const PrimFunc& func) {
  const absl::StatusOr<std::string> body = BodyFor(func);
  if (!body.ok()) return "";
  std::vector<std::string> parameters(func.params.size());
  for (size_t p = 0; p < parameters.size(); ++p)
    parameters[p] = absl::StrCat(CTypeOf(func.params[p]), " ", ArgumentName(p));
  return absl::Substitute(R"(
/* Fills in the `shape` of each tensor that $0 writes, from those of the others. It uses no other
 * member, so it can be called before the outputs have memory. A state keeps the shape that it is
 * given. */
static __inline__ void tenon_shapes_$0(
    $1) {
$2}
)",
                          SymbolOf(func), absl::StrJoin(parameters, ",\n    "), *body);
}

std::string CTypeOf(const Param& param) {
  const DataType type = param.var.type();
  if (type == kHandle) return param.buffer ? "const DLTensor*" : "void*";
  if (type.is_integer() || type == kFloat32 || type == kFloat64) return CNumberType(type);
  return absl::StrCat("uint", type.bits, "_t");
}

}  // namespace tenon
