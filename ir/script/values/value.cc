#include "tenon/ir/script/values/value.h"

#include "absl/algorithm/container.h"
#include "absl/functional/overload.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/strip.h"
#include "tenon/ir/build.h"
#include "tenon/ir/rewrite.h"
#include "tenon/ir/script/values/suggestion.h"
#include "tenon/support/lists.h"
#include "tenon/support/try.h"

namespace tenon::script {
namespace {

std::string Describe(const Value& value) {
  return std::visit(
      absl::Overload{
          [](const std::monostate&) -> std::string { return "None"; },
          [](const Literal& literal) { return literal.number.ToString(); },
          [](const std::string& text) { return absl::StrCat("the string \"", text, "\""); },
          [](const Expr& expr) { return absl::StrCat("a value of type ", expr.type().name()); },
          [](const Buffer& buffer) { return absl::StrCat("the buffer '", buffer->name, "'"); },
          [](const Selection& part) { return absl::StrCat("part of '", part.buffer->name, "'"); },
          [](const Tuple&) -> std::string { return "a tuple or list"; },
          [](const Dict&) -> std::string { return "a dict"; },
          [](const Imported& imported) { return imported.path; },
          [](const Target&) -> std::string { return "a target"; },
          [](const Formula&) -> std::string { return "a formula"; },
          [](const Closure&) -> std::string { return "a function"; },
          [](const Callee&) -> std::string { return "a function"; },
          [](const Class&) -> std::string { return "a class"; },
          [](const ThreadName&) -> std::string { return "a thread that is not launched here"; },
          [](const auto&) -> std::string { return "a declaration"; },
      },
      value.held);
}

DataType DefaultType(const Scalar& number) {
  if (number.type().is_float()) return kFloat32;
  const bool small = number.type() == kInt64 && number.CastTo(kInt32).ToInt() == number.ToInt();
  return small ? kInt32 : number.type();
}

// Each use of a formula defines its parameters, so each needs variables of its own.
Formula WithFreshParameters(Formula formula) {
  VarMap fresh;
  for (Var& parameter : formula.parameters) {
    const Var old =
        std::exchange(parameter, Var(parameter.name(), parameter.type(), parameter.span()));
    fresh[old] = parameter;
  }
  for (Expr& result : formula.results) result = Substitute(result, fresh);
  return formula;
}

}  // namespace

Value IntValue(int64_t number, const Span& span) {
  return {Literal{Scalar::FromInt(kInt64, number)}, span};
}

Value BoolValue(bool truth, const Span& span) { return {Literal{Scalar::FromBool(truth)}, span}; }

Value ValueOf(Expr expr) {
  Span span = expr.span();
  return {std::move(expr), std::move(span)};
}

absl::Status Mismatch(const Value& value, std::string_view expected) {
  return ErrorAt(value.span, absl::StrCat("expected ", expected, ", not ", Describe(value)));
}

std::optional<bool> TruthOf(const Value& value) {
  if (const auto* literal = value.As<Literal>()) return literal->number.ToDouble() != 0;
  if (const auto* text = value.As<std::string>()) return !text->empty();
  if (const auto* tuple = value.As<Tuple>()) return !tuple->empty();
  return value.is_none() ? std::optional(false) : std::nullopt;
}

bool AreSameConstant(const Value& a, const Value& b) {
  if (a.held.index() != b.held.index()) return false;
  if (const auto* x = a.As<Literal>())
    return x->number.ToDouble() == b.As<Literal>()->number.ToDouble();
  if (const auto* x = a.As<Tuple>()) return absl::c_equal(*x, *b.As<Tuple>(), AreSameConstant);
  return a.is_none() || (a.As<std::string>() && *a.As<std::string>() == *b.As<std::string>());
}

bool IsOneElement(const Value& value) {
  const auto* buffer = value.As<Buffer>();
  return buffer != nullptr && (*buffer)->shape.size() == 1 && IsInt((*buffer)->shape[0], 1);
}

absl::StatusOr<Expr> ToExpr(const Value& value) {
  if (const auto* expr = value.As<Expr>()) return *expr;
  if (const auto* literal = value.As<Literal>())
    return ToExprOf(DefaultType(literal->number), value);
  if (const auto* text = value.As<std::string>()) return Expr(StringConstant{*text}, value.span);
  if (const auto* part = value.As<Selection>()) {
    return Expr(BufferLoad{part->buffer, TENON_TRY(ToIndices(*part, value.span))}, value.span);
  }
  if (IsOneElement(value))
    return Expr(BufferLoad{*value.As<Buffer>(), {IntConstant(kInt32, 0)}}, value.span);
  return Mismatch(value, "a value");
}

absl::StatusOr<Expr> ToExprOf(DataType type, const Value& value) {
  if (!type.is_number()) {
    Expr expr = TENON_TRY(ToExpr(value));
    if (expr.type() != type) return Mismatch(value, absl::StrCat("a ", type.name()));
    return expr;
  }
  if (const auto* literal = value.As<Literal>()) {
    return CastTo(type, Expr(Constant{literal->number}, value.span));
  }
  const Expr expr = TENON_TRY(ToNumber(value));
  if (expr.type().is_vector() && expr.type().lanes != type.lanes) {
    return ErrorAt(value.span, absl::StrCat("cannot use ", expr.type().name(), " as ", type.name(),
                                            ": the lanes differ"));
  }
  return CastTo(type, expr);
}

absl::StatusOr<Expr> ToNumber(const Value& value) {
  if (!value.As<Expr>() && !value.As<Literal>() && !value.As<Selection>() && !IsOneElement(value)) {
    return Mismatch(value, "a number");
  }
  Expr expr = TENON_TRY(ToExpr(value));
  if (!expr.type().is_number()) return Mismatch(value, "a number");
  return expr;
}

absl::StatusOr<Expr> ToScalarInteger(const Value& value) {
  Expr expr = TENON_TRY(ToNumber(value));
  if (expr.type().is_integer() && !expr.type().is_vector()) return expr;
  return Mismatch(value.As<Literal>() ? value : Value{expr, value.span}, "an integer");
}

absl::StatusOr<Expr> ToCondition(const Value& value) {
  const Expr expr = TENON_TRY(ToNumber(value));
  return CastTo(kBool.with_lanes(expr.type().lanes), expr);
}

absl::StatusOr<Expr> ToScalarCondition(const Value& value) { return ToExprOf(kBool, value); }

absl::StatusOr<int64_t> ToConstantInt(const Value& value) {
  if (const auto constant = AsInt(TENON_TRY(ToScalarInteger(value)))) return *constant;
  return Mismatch(value, "a constant integer");
}

absl::StatusOr<int> ToLanes(const Value& value) {
  const int64_t lanes = TENON_TRY(ToConstantInt(value));
  if (lanes >= 2 && lanes <= DataType::kMaxLanes) return static_cast<int>(lanes);
  return ErrorAt(value.span, absl::StrCat("a vector has 2 to ", DataType::kMaxLanes, " lanes"));
}

absl::StatusOr<std::string> ToText(const Value& value) {
  if (const auto* text = value.As<std::string>()) return *text;
  return Mismatch(value, "a string");
}

absl::StatusOr<DataType> ToDataType(const Value& value) {
  const auto* imported = value.As<Imported>();
  if (imported == nullptr && !value.As<std::string>()) return Mismatch(value, "a type");
  const std::string name(imported ? absl::StripPrefix(imported->path, "T.")
                                  : *value.As<std::string>());
  constexpr std::pair<std::string_view, DataType> kShortNames[] = {
      {"", kVoid}, {"uint1", kBool}, {"int", kInt32}, {"uint", kUInt32}, {"float", kFloat32}};
  if (const auto type = FindIn(kShortNames, name)) return *type;
  if (const auto type = DataType::FromName(name)) return *type;
  return ErrorAt(value.span, absl::StrCat("unknown type '", name, "'"),
                 "the types are bool, int8 to int64, uint8 to uint64, float16, bfloat16, float32 "
                 "and float64");
}

absl::StatusOr<Var> ToPointer(const Value& value) {
  const auto* expr = value.As<Expr>();
  if (expr != nullptr && expr->type() == kHandle && Var::From(*expr)) return Var::From(*expr);
  if (expr != nullptr && expr->type() == kHandle)
    return ErrorAt(value.span, "this pointer needs a name here", "assign it to one first");
  return Mismatch(value, "a handle or a buffer's .data");
}

Tuple ToItems(const Value& value) {
  if (const auto* tuple = value.As<Tuple>()) return *tuple;
  return value.is_none() ? Tuple{} : Tuple{value};
}

absl::StatusOr<std::vector<Expr>> ToScalarIntegers(const Value& value) {
  return TryMap(ToItems(value), ToScalarInteger);
}

absl::StatusOr<BufferRegion> ToRegion(const Value& value) {
  if (const auto* buffer = value.As<Buffer>()) return WholeRegion(*buffer);
  const auto* part = value.As<Selection>();
  if (part == nullptr) return Mismatch(value, "a region such as A[i, 0:n]");
  BufferRegion region{part->buffer};
  for (const Subscript& subscript : part->subscripts) {
    if (subscript.step != 1 || subscript.range.min.type().is_vector()) {
      return ErrorAt(value.span, "a region cannot have a step or a vector index");
    }
    const auto& [min, extent] = subscript.range;
    region.ranges.push_back({min, subscript.is_slice ? extent : IntConstant(min.type(), 1)});
  }
  return region;
}

absl::StatusOr<std::vector<Expr>> ToIndices(const Selection& selection, const Span& span) {
  std::vector<Expr> indices;
  indices.reserve(selection.subscripts.size());
  for (const auto& [range, is_slice, step] : selection.subscripts) {
    if (!indices.empty() && indices.back().type().is_vector()) {
      return ErrorAt(span, "only the last index can be a slice or a vector");
    }
    const int64_t length = is_slice ? AsInt(range.extent).value_or(0) : 1;
    const int64_t lanes = length < 1 ? 0 : (length - 1) / step + 1;
    if (lanes < 1 || lanes > DataType::kMaxLanes) {
      return ErrorAt(span,
                     absl::StrCat("a slice used as a value needs a constant length, from 1 to ",
                                  DataType::kMaxLanes));
    }
    indices.push_back(lanes == 1 ? range.min
                                 : Expr(Ramp{range.min, IntConstant(range.min.type(), step),
                                             static_cast<int>(lanes)},
                                        span));
  }
  if (!indices.empty() && indices.back().type().is_vector() &&
      selection.buffer->dtype.is_vector()) {
    return ErrorAt(span, "a buffer of vectors cannot take a vector index");
  }
  return indices;
}

absl::StatusOr<AttrValue> ToAttrValue(const Value& value) {
  if (value.is_none()) return AttrValue{};
  if (const auto* text = value.As<std::string>()) return AttrValue{*text};
  if (const auto* buffer = value.As<Buffer>()) return AttrValue{*buffer};
  if (const auto* thread = value.As<ThreadName>())
    return AttrValue{thread->thread.empty() ? thread->variable : thread->thread};
  if (const auto* formula = value.As<Formula>()) return AttrValue{WithFreshParameters(*formula)};
  if (value.As<Dict>()) return AttrValue{TENON_TRY(ToAnnotations(value))};
  if (const auto* target = value.As<Target>()) {
    Annotations entries = target->options;
    entries.insert(entries.begin(), {"kind", {target->kind}});
    return AttrValue{entries};
  }
  if (const auto* tuple = value.As<Tuple>())
    return AttrValue{TENON_TRY(TryMap(*tuple, ToAttrValue))};
  return AttrValue{TENON_TRY(ToExpr(value))};
}

absl::StatusOr<Annotations> ToAnnotations(const Value& value) {
  Annotations annotations;
  if (value.is_none()) return annotations;
  const auto* dict = value.As<Dict>();
  if (dict == nullptr) return Mismatch(value, "a dict");
  for (size_t i = 0; i < dict->keys.size(); ++i) {
    std::string key = TENON_TRY(ToText(dict->keys[i]));
    if (key.starts_with("tirx.")) key.erase(3, 1);
    AttrValue item = TENON_TRY(ToAttrValue(dict->values[i]));
    annotations.push_back({std::move(key), std::move(item)});
  }
  return annotations;
}

absl::StatusOr<Tuple> Arguments::Bind(absl::Span<const std::string_view> names,
                                      size_t required) const {
  const auto usage = [&] { return absl::StrCat(callee, "(", absl::StrJoin(names, ", "), ")"); };
  if (positional.size() > names.size()) {
    return ErrorAt(positional[names.size()].span, absl::StrCat("too many arguments for ", callee),
                   usage());
  }
  Tuple bound = positional;
  bound.resize(names.size(), {{}, span});
  for (const auto& [keyword, value] : keywords) {
    const size_t index = absl::c_find(names, keyword) - names.begin();
    if (index == names.size() || index < positional.size()) {
      const std::string guess =
          index == names.size() ? DidYouMean(keyword, {names.begin(), names.end()}) : "";
      return ErrorAt(value.span, absl::StrCat("unexpected argument '", keyword, "' for ", callee),
                     guess.empty() ? usage() : guess);
    }
    bound[index] = value;
  }
  for (size_t i = positional.size(); i < required; ++i) {
    if (bound[i].is_none()) {
      return ErrorAt(span, absl::StrCat(callee, " needs the argument '", names[i], "'"), usage());
    }
  }
  return bound;
}

absl::StatusOr<Tuple> Arguments::Operands(absl::Span<const std::string_view> names) const {
  if (Keyword("dtype") == nullptr) return Bind(names, names.size());
  Arguments rest = *this;
  std::erase_if(rest.keywords, [](const auto& keyword) { return keyword.first == "dtype"; });
  return rest.Bind(names, names.size());
}

const Value* Arguments::Keyword(std::string_view name) const {
  const auto found =
      absl::c_find_if(keywords, [&](const auto& entry) { return entry.first == name; });
  return found == keywords.end() ? nullptr : &found->second;
}

}  // namespace tenon::script
