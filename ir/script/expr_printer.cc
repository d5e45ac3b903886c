#include "tenon/ir/script/expr_printer.h"

#include <cmath>
#include <utility>
#include <variant>

#include "absl/algorithm/container.h"
#include "absl/functional/overload.h"
#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "tenon/ir/build.h"
#include "tenon/ir/calls.h"
#include "tenon/ir/operation.h"
#include "tenon/ir/scalar.h"
#include "tenon/ir/script/python/syntax.h"
#include "tenon/ir/script/values/bounds.h"
#include "tenon/support/lists.h"

namespace tenon::script {
namespace {

// The Python operator for `op`, or the function where Python has none.
std::string_view SpellingOf(BinaryOp op, DataType type) {
  if (op == BinaryOp::kDiv && !type.is_float()) return "T.truncdiv";
  for (const auto& [spelling, meaning] : kBinaryOps) {
    if (meaning == op) return spelling;
  }
  return op == BinaryOp::kMod ? "T.truncmod" : op == BinaryOp::kMin ? "T.min" : "T.max";
}

// The Python operator, or empty for an intrinsic that is printed as a call.
std::string_view SpellingOf(Intrinsic intrinsic) {
  for (const auto& [spelling, meaning] : kIntrinsicOps) {
    if (meaning == intrinsic && meaning != Intrinsic::kPow) return spelling;
  }
  return "";
}

// Where the implied type is void, a bare constant gets its default type.
std::string PrintConstant(const Scalar& value, DataType implied) {
  const DataType type = value.type();
  std::string text = value.ToString();
  if (!type.is_float() &&
      (type == implied || (implied == kVoid && (type == kInt32 || type == kBool)))) {
    return text;
  }
  if (!type.is_float() || std::isfinite(value.ToDouble()))
    return absl::StrCat("T.", type.name(), "(", text, ")");
  if (Scalar::FromDouble(type, std::isinf(value.ToDouble())
                                   ? value.ToDouble()
                                   : std::copysign(NAN, value.ToDouble())) == value) {
    return absl::StrCat("T.", type.name(), "(\"", text, "\")");
  }
  return absl::StrCat("T.reinterpret(\"", type.name(), "\", T.uint", type.bits, "(", value.bits(),
                      "))");
}

std::string Bracketed(const std::string& text, bool needed) {
  return needed ? absl::StrCat("(", text, ")") : text;
}

// The type that a bare integer takes beside `other`, or kHandle if its type must be printed.
DataType TypeBeside(const Expr& other) {
  if (other.As<Constant>()) return kHandle;
  return other.type().is_signed() && other.type().bits >= 32 ? other.type() : kHandle;
}

}  // namespace

std::string Quoted(std::string_view text) {
  return absl::StrCat("\"", absl::StrReplaceAll(absl::Utf8SafeCEscape(text), {{"\\'", "'"}}), "\"");
}

std::string Identifier(std::string_view name) {
  std::string identifier(name);
  absl::c_replace_if(
      identifier, [](char c) { return absl::ascii_isascii(c) && !absl::ascii_isalnum(c); }, '_');
  if (identifier.empty() || absl::ascii_isdigit(identifier.front())) identifier.insert(0, "v");
  constexpr std::string_view kNeeded[] = {"T", "range", "True", "False", "None"};
  if (IsReservedWord(identifier) || absl::c_linear_search(kNeeded, identifier)) identifier += '_';
  return identifier;
}

std::string ExprPrinter::Fresh(std::string_view wanted) {
  const std::string base = Identifier(wanted);
  std::string name = base;
  if (!taken_.contains(name)) next_suffix_[base] = 0;
  while (!taken_.insert(name).second) name = absl::StrCat(base, "_", ++next_suffix_[base]);
  in_scope_.push_back(name);
  return name;
}

void ExprPrinter::Restore(size_t mark) {
  for (; in_scope_.size() > mark; in_scope_.pop_back()) taken_.erase(in_scope_.back());
}

void ExprPrinter::DefineFunction(const std::string& name, const std::string& owner) {
  owner_ = owner.empty() ? "" : Identifier(owner) + ".";
  taken_.insert(Identifier(owner.empty() ? name : owner));
}

std::string ExprPrinter::Define(const Var& var) { return var_names_[var] = Fresh(var.name()); }

std::string ExprPrinter::Define(const Buffer& buffer) {
  std::string name = Fresh(buffer->name);
  if (!buffer->is_view) var_names_[buffer->data] = absl::StrCat(name, ".data");
  return buffer_names_[buffer] = std::move(name);
}

std::string ExprPrinter::NameOf(const Buffer& buffer) const {
  const auto found = buffer_names_.find(buffer);
  return found == buffer_names_.end() ? buffer->name : found->second;
}

std::string ExprPrinter::Print(const Expr& expr, int least_precedence, DataType implied) {
  return expr.Match(absl::Overload{
      [&](const Variable& e) {
        const auto found = var_names_.find(Var::From(expr));
        return found == var_names_.end() ? e.name : found->second;
      },
      [&](const Constant& e) { return PrintConstant(e.value, implied); },
      [&](const StringConstant& e) { return Quoted(e.text); },
      [&](const Cast& e) {
        return absl::StrCat("T.Cast(", Quoted(e.type.name()), ", ", Print(e.value), ")");
      },
      [&](const Binary& e) {
        return PrintOperator(SpellingOf(e.op, e.a.type()), e.a, e.b, least_precedence);
      },
      [&](const Not& e) {
        return Bracketed(absl::StrCat("not ", Print(e.value, kNotPrecedence, kHandle)),
                         least_precedence > kNotPrecedence);
      },
      [&](const Select& e) {
        return absl::StrCat("T.Select(", Print({e.condition, e.if_true, e.if_false}), ")");
      },
      [&](const Let& e) { return PrintLet(e); },
      [&](const Call& e) {
        const std::string_view infix = SpellingOf(e.callee);
        return infix.empty() ? PrintCall(e)
                             : PrintOperator(infix, e.args[0], e.args[1], least_precedence);
      },
      [&](const Ramp& e) {
        const DataType beside = e.base.type() == kInt32 ? kInt32 : TypeBeside(e.base);
        return absl::StrCat("T.Ramp(", Print(e.base), ", ", PrintAs(beside, e.stride), ", ",
                            e.lanes, ")");
      },
      [&](const Broadcast& e) {
        return absl::StrCat("T.Broadcast(", Print(e.value), ", ", e.lanes, ")");
      },
      [&](const Shuffle& e) {
        return absl::StrCat("T.Shuffle([", Print(e.vectors), "], [", absl::StrJoin(e.lanes, ", "),
                            "])");
      },
      [&](const BufferLoad& e) {
        if (!e.mask) return Subscripted(NameOf(e.buffer), e.indices);
        return absl::StrCat(NameOf(e.buffer), ".vload([", Print(e.indices),
                            "], predicate=", Print(e.mask), ")");
      },
      [&](const FlatLoad& e) {
        return absl::StrCat("T.load(", Quoted(expr.type().name()), ", ", Print({e.data, e.index}),
                            ")");
      },
      [&](const ProducerLoad& e) { return Subscripted(e.producer->name(), e.indices); },
  });
}

std::string ExprPrinter::PrintOperator(std::string_view text, const Expr& left, const Expr& right,
                                       int least_precedence) {
  const int precedence = PrecedenceOf(text);  // 0 for a function.

  // Operators associate to the left, but comparisons would chain.
  const std::string a =
      Print(left, precedence + (precedence == kComparisonPrecedence), TypeBeside(right));
  const std::string b = Print(right, precedence + (precedence != 0), TypeBeside(left));
  if (precedence == 0) return absl::StrCat(text, "(", a, ", ", b, ")");
  return Bracketed(absl::StrCat(a, " ", text, " ", b), precedence < least_precedence);
}

// A chain of lets is one call, however long it is.
std::string ExprPrinter::PrintLet(const Let& outermost) {
  std::vector<std::string> bindings;
  Expr body;
  for (const Let* let = &outermost; let != nullptr; let = body.As<Let>()) {
    bindings.push_back(absl::StrCat(Print(let->var), ": ", Print(let->value)));
    body = Expr(let->body);
  }
  return absl::StrCat("T.Let(", Print(body), ", where={", absl::StrJoin(bindings, ", "), "})");
}

std::string ExprPrinter::PrintOpaque(const Call& call) {
  const std::string& name = tenon::NameOf(call);
  const std::string args = Print(std::vector(call.args.begin() + 1, call.args.end()));
  if (name == "[]") return absl::StrCat("[", args, "]");
  return name == "None" || name.ends_with('=') ? name + args : absl::StrCat(name, "(", args, ")");
}

std::string ExprPrinter::PrintCall(const Call& call) {
  if (call.callee == Intrinsic::kOpaque) return PrintOpaque(call);
  if (call.callee == Intrinsic::kWholeBuffer) return NameOf(call.args[0].As<BufferLoad>()->buffer);
  if (call.callee == Intrinsic::kCallFunction)
    return absl::StrCat(owner_, Identifier(tenon::NameOf(call)), "(",
                        Print(std::vector(call.args.begin() + 1, call.args.end())), ")");
  std::vector<std::string> args;
  if (call.callee == Intrinsic::kReinterpret || call.callee == Intrinsic::kCallExtern)
    args.push_back(Quoted(call.type.name()));
  for (const Expr& arg : call.args) args.push_back(Print(arg));
  if (call.callee == Intrinsic::kStructGet)
    args.push_back(absl::StrCat("dtype=", Quoted(call.type.name())));
  return absl::StrCat("T.", InfoOf(call.callee).name, "(", absl::StrJoin(args, ", "), ")");
}

std::string ExprPrinter::Print(const Formula& formula) {
  const size_t mark = Mark();
  const auto define = [&](const Var& var) { return Define(var); };
  std::string text = absl::StrJoin(Map(formula.parameters, define), ", ");
  const bool is_tuple = formula.results.size() != 1;
  absl::StrAppend(&text, ": ", Bracketed(Print(formula.results), is_tuple));
  Restore(mark);
  if (formula.identities.empty()) return absl::StrCat("T.index_map(lambda ", text, ")");
  return absl::StrCat("T.comm_reducer(lambda ", text, ", [", Print(formula.identities), "])");
}

std::string ExprPrinter::Print(const std::vector<Expr>& exprs) {
  return absl::StrJoin(Map(exprs, [&](const Expr& expr) { return Print(expr); }), ", ");
}

std::string ExprPrinter::Subscripted(std::string_view name, const std::vector<Expr>& indices) {
  return absl::StrCat(name, "[", indices.empty() ? "()" : Print(indices), "]");
}

std::string ExprPrinter::Bounds(const Range& range) {
  if (IsInt(range.min, 0)) return Print(range.extent);
  return Print({range.min, StopOf(range)});
}

std::string ExprPrinter::Print(const BufferRegion& region) {
  const auto print_range = [&](std::string* out, const Range& range) {
    if (IsInt(range.extent, 1)) {
      out->append(Print(range.min));
    } else {
      absl::StrAppend(out, IsInt(range.min, 0) ? "0" : Print(range.min), ":", Print(StopOf(range)));
    }
  };
  return absl::StrCat(
      NameOf(region.buffer), "[",
      region.ranges.empty() ? "()" : absl::StrJoin(region.ranges, ", ", print_range), "]");
}

std::string ExprPrinter::Print(const AttrValue& value) {
  const auto print = [&](const AttrValue& item) { return Print(item); };
  return std::visit(absl::Overload{
                        [](const std::monostate&) -> std::string { return "None"; },
                        [](const std::string& text) { return Quoted(text); },
                        [](const ProducerRef& producer) { return producer->name(); },
                        [&](const Expr& expr) { return Print(expr); },
                        [&](const Buffer& buffer) { return NameOf(buffer); },
                        [&](const Annotations& entries) { return Print(entries); },
                        [&](const Formula& formula) { return Print(formula); },
                        [&](const std::vector<AttrValue>& items) {
                          return absl::StrCat("[", absl::StrJoin(Map(items, print), ", "), "]");
                        },
                    },
                    value.value);
}

std::string ExprPrinter::Print(const Annotations& annotations) {
  const auto print_entry = [&](std::string* out, const Annotation& entry) {
    absl::StrAppend(out, Quoted(entry.key), ": ", Print(entry.value));
  };
  return absl::StrCat("{", absl::StrJoin(annotations, ", ", print_entry), "}");
}

}  // namespace tenon::script
