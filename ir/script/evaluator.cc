

#include "tenon/ir/script/evaluator.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <ranges>
#include <span>
#include <system_error>

#include "absl/algorithm/container.h"
#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/strip.h"
#include "tenon/ir/build.h"
#include "tenon/ir/scalar.h"
#include "tenon/ir/script/builtins.h"
#include "tenon/ir/script/operators.h"
#include "tenon/ir/try.h"
#include "tenon/ir/visit.h"

namespace tenon::script {
namespace {

// The most parts that a name's value can have. Without a limit, `a = (a, a)` doubles each line.
constexpr int64_t kMaxNamedParts = 1000;

constexpr size_t kMaxItems = 1 << 16;

// Counts until `budget` runs out.
void CountParts(const Value& value, int64_t& budget) {
  if (--budget < 0) return;
  if (const auto* expr = value.As<Expr>()) budget -= CountNodes(*expr);
  const auto* dict = value.As<Dict>();
  for (const Tuple* items :
       {value.As<Tuple>(), dict ? &dict->keys : nullptr, dict ? &dict->values : nullptr}) {
    if (items != nullptr)
      absl::c_for_each(*items, [&](const Value& item) { CountParts(item, budget); });
  }
}

std::string Canonical(const std::string& path) {
  for (std::string_view package : {"tvm.script.", "tvm.script.parser.", "tvm.script.ir_builder."}) {
    if (path == absl::StrCat(package, "tir")) return "T";
  }
  return absl::StartsWith(path, "tvm.script.tir.")
             ? absl::StrCat("T.", path.substr(path.rfind('.') + 1))
             : path;
}

Value TupleOf(const std::vector<Expr>& exprs, const Span& span) {
  Tuple items;
  for (const Expr& expr : exprs) {
    // A plain constant comes back as it was written, so that Python arithmetic applies.
    const bool plain = expr.type() == kInt32 && AsInt(expr);
    items.push_back(plain ? Value{Literal{Scalar::FromInt(kInt64, *AsInt(expr))}, span}
                          : Value{expr, span});
  }
  return {items, span};
}

}  // namespace

Evaluator::Evaluator(std::shared_ptr<const Source> source)
    : source_(std::move(source)), scopes_(1) {
  // Printed scripts often leave their imports out.
  for (const char* name : {"T", "I", "tvm", "range", "len", "min", "max", "abs", "int", "float"}) {
    BindImport(name, name);
  }
  Bind("True", {Literal{Scalar::FromBool(true)}});
  Bind("False", {Literal{Scalar::FromBool(false)}});
  Bind("None", {});
  // As when it is imported, so that a main guard is skipped.
  Bind("__name__", {std::string("script")});
}

Span Evaluator::SpanOf(const Syntax& syntax) const { return script::SpanOf(source_, syntax.text); }

absl::Status Evaluator::Error(const Syntax& at, std::string_view message,
                              std::string_view hint) const {
  return ErrorAt(SpanOf(at), message, hint);
}

void Evaluator::Bind(const std::string& name, Value value) {
  int64_t budget = kMaxNamedParts;
  CountParts(value, budget);
  if (budget < 0) {
    value.held =
        ErrorAt(value.span, absl::StrCat("'", name, "' has over ", kMaxNamedParts, " parts"));
  }
  scopes_.back()[name] = std::move(value);
}

void Evaluator::Withdraw(const std::string& name, const absl::Status& reason) {
  for (size_t scope = scopes_.size(); scope-- > 1;) {
    const auto found = scopes_[scope].find(name);
    if (found == scopes_[scope].end()) continue;
    found->second.held = reason;
    return;
  }
}

void Evaluator::BindImport(const std::string& name, std::string_view path) {
  Bind(name, {Imported{Canonical(std::string(path))}});
}

bool Evaluator::IsBoundInInnermostScope(const std::string& name) const {
  return scopes_.back().contains(name);
}

absl::StatusOr<Value> Evaluator::LookUp(const Syntax& name) {
  for (const auto& scope : std::views::reverse(scopes_)) {
    const auto found = scope.find(name.word);
    if (found == scope.end()) continue;
    if (&scope == &scopes_.front()) looked_up_.insert(name.word);
    if (const auto* error = found->second.As<absl::Status>()) return *error;
    return Value{found->second.held, SpanOf(name)};
  }
  if (!absl::c_all_of(name.word, absl::ascii_isascii)) {
    return Error(
        name, absl::StrCat("unknown name '", name.word, "'"),
        "it holds a character that is not ASCII, such as a curly quote or a no-break space");
  }
  return Error(name, absl::StrCat("unknown name '", name.word, "'"),
               absl::StrCat("define it first, or bind it with -D", name.word, "=VALUE"));
}

std::string Evaluator::PathOf(const Syntax& syntax) {
  const Syntax& callee = syntax.form == Form::kCall ? syntax[0] : syntax;
  const Syntax* root = &callee;
  while (root->form == Form::kMember) root = &(*root)[0];
  if (root->form != Form::kName) return "";
  const absl::StatusOr<Value> value = Evaluate(callee);
  return value.ok() && value->As<Imported>() ? value->As<Imported>()->path : "";
}

absl::StatusOr<Value> Evaluator::Evaluate(const Syntax& syntax) {
  switch (syntax.form) {
    case Form::kName:
      return LookUp(syntax);
    case Form::kNumber:
      return EvaluateNumber(syntax);
    case Form::kString:
      return EvaluateString(syntax);
    case Form::kMember:
      return EvaluateMember(syntax);
    case Form::kCall:
      return EvaluateCall(syntax);
    case Form::kSubscript:
      return EvaluateSubscript(syntax);
    case Form::kBinary:
      return EvaluateBinary(syntax);
    case Form::kConditional:
      return EvaluateConditional(syntax);
    case Form::kDict:
      return EvaluateDict(syntax);
    case Form::kLambda:
      return EvaluateLambda(syntax);
    case Form::kUnary:
      return ApplyUnary(syntax.word, TENON_TRY(Evaluate(syntax[0])), SpanOf(syntax));
    case Form::kTuple: {
      if (syntax.parts.size() > kMaxItems)
        return Error(syntax, absl::StrCat("this has over ", kMaxItems, " items"));
      Tuple items;
      for (const Syntax& item : syntax.parts) TENON_TRY(AppendItem(item, items));
      return Value{std::move(items), SpanOf(syntax)};
    }
    default:
      return Error(syntax, "this cannot be used as a value");
  }
}

absl::StatusOr<Value> Evaluator::EvaluateLambda(const Syntax& lambda) {
  PushScope();
  std::vector<Var> parameters;
  for (const Syntax& name : lambda[0].parts)
    Bind(name.word, {parameters.emplace_back(name.word, kInt64, SpanOf(name))});
  const absl::StatusOr<Value> result = Evaluate(lambda[1]);
  PopScope();
  return Value{Lambda{parameters, TENON_TRY(ToScalarIntegers(TENON_TRY(result)))}, SpanOf(lambda)};
}

absl::Status Evaluator::AppendItem(const Syntax& item, Tuple& items) {
  const bool starred = item.form == Form::kStarred;
  Value value = TENON_TRY(Evaluate(starred ? item[0] : item));
  if (starred && !value.As<Tuple>()) return Mismatch(value, "a tuple");
  for (Value& element : starred ? ToItems(value) : Tuple{value}) {
    items.push_back({std::move(element.held), value.span});
  }
  return absl::OkStatus();
}

absl::StatusOr<Value> Evaluator::EvaluateNumber(const Syntax& number) const {
  const std::string text = absl::AsciiStrToLower(absl::StrReplaceAll(number.word, {{"_", ""}}));
  std::string_view digits = text;
  const int base = absl::ConsumePrefix(&digits, "0x")   ? 16
                   : absl::ConsumePrefix(&digits, "0o") ? 8
                   : absl::ConsumePrefix(&digits, "0b") ? 2
                                                        : 10;
  uint64_t integer = 0;
  const auto [end, error] = std::from_chars(digits.begin(), digits.end(), integer, base);
  if (end == digits.end() && !digits.empty()) {
    if (error != std::errc()) return Error(number, "this integer does not fit in 64 bits");
    return Value{Literal{Scalar::FromBits(integer > INT64_MAX ? kUInt64 : kInt64, integer)},
                 SpanOf(number)};
  }
  double real = 0;
  if (base != 10 || !absl::SimpleAtod(text, &real)) return Error(number, "this is not a number");
  return Value{Literal{Scalar::FromDouble(kFloat64, real)}, SpanOf(number)};
}

absl::StatusOr<Value> Evaluator::EvaluateString(const Syntax& string) const {
  std::string_view body = string.word;
  const std::string prefix = absl::AsciiStrToLower(body.substr(0, body.find_first_of("\"'")));
  if (absl::StrContains(prefix, 'f')) return Error(string, "a kernel cannot use an f-string");
  body.remove_prefix(prefix.size());
  const size_t quotes = body.size() >= 6 && body[1] == body[0] ? 3 : 1;
  body = body.substr(quotes, body.size() - 2 * quotes);
  std::string text;
  // Python keeps an escape that it does not know.
  if (absl::StrContains(prefix, 'r') || !absl::CUnescape(body, &text)) text = body;
  return Value{std::move(text), SpanOf(string)};
}

absl::StatusOr<Value> Evaluator::EvaluateMember(const Syntax& member) {
  const Value object = TENON_TRY(Evaluate(member[0]));
  const std::string& name = member.word;
  const Span span = SpanOf(member);
  if (const auto* imported = object.As<Imported>()) {
    const std::string path = Canonical(absl::StrCat(imported->path, ".", name));
    for (const auto& [constant, number] :
         {std::pair("math.pi", M_PI), {"math.e", M_E}, {"math.inf", HUGE_VAL}}) {
      if (path == constant) return Value{Literal{Scalar::FromDouble(kFloat64, number)}, span};
    }
    return Value{Imported{path}, span};
  }
  if (const auto* found = object.As<Buffer>()) {
    const Buffer& buffer = *found;
    if (name == "data") return Value{buffer->data, span};
    if (name == "shape") return TupleOf(buffer->shape, span);
    if (name == "strides") return TupleOf(StridesOf(buffer), span);
    if (name == "dtype") return Value{buffer->dtype.name(), span};
    if (name == "elem_offset") return Value{OffsetOf(buffer, {}), span};
  } else if (name == "dtype") {
    return Value{TENON_TRY(ToExpr(object)).type().name(), span};
  }
  return Error(member, absl::StrCat("this has no member '", name, "'"));
}

absl::StatusOr<Arguments> Evaluator::EvaluateArguments(const Syntax& call) {
  if (call.form != Form::kCall) return Error(call, "expected a call, with brackets");
  Arguments arguments{PathOf(call), SpanOf(call)};
  if (arguments.callee.empty()) arguments.callee = call[0].word;
  for (const Syntax& argument : call.parts | std::views::drop(1)) {
    if (argument.form == Form::kKeyword) {
      arguments.keywords.emplace_back(argument.word, TENON_TRY(Evaluate(argument[0])));
    } else {
      TENON_TRY(AppendItem(argument, arguments.positional));
    }
  }
  return arguments;
}

absl::StatusOr<Value> Evaluator::EvaluateCall(const Syntax& call) {
  const Syntax& callee = call[0];
  const bool is_method =
      callee.form == Form::kMember && (callee.word == "vload" || callee.word == "astype");
  const Value object = TENON_TRY(Evaluate(is_method ? callee[0] : callee));
  if (!is_method && !object.As<Imported>()) return Mismatch(object, "a function");
  const Arguments arguments = TENON_TRY(EvaluateArguments(call));
  if (!is_method) {
    const auto own = functions_.find(arguments.callee.substr(0, arguments.callee.find('.')));
    return own != functions_.end() ? own->second(arguments) : CallBuiltin(arguments);
  }
  if (callee.word == "astype") {
    const DataType type = TENON_TRY(ToDataType(TENON_TRY(arguments.Bind({"dtype"}, 1))[0]));
    return Value{TENON_TRY(ToExprOf(type, object)), arguments.span};
  }
  if (!object.As<Buffer>()) return Mismatch(object, "a buffer");
  const Tuple args = TENON_TRY(arguments.Bind({"indices", "predicate"}, 1));
  const Selection part =
      TENON_TRY(SelectElements(*object.As<Buffer>(), ToItems(args[0]), arguments.span));
  BufferLoad load{part.buffer, TENON_TRY(ToIndices(part, arguments.span))};
  load.mask = TENON_TRY(ToMask(args[1], AccessType(load.buffer->dtype, load.indices).lanes));
  return Value{Expr(std::move(load), arguments.span), arguments.span};
}

absl::StatusOr<Value> Evaluator::EvaluateSubscript(const Syntax& subscript) {
  const Value object = TENON_TRY(Evaluate(subscript[0]));
  if (const auto* buffer = object.As<Buffer>()) return SubscriptBuffer(*buffer, subscript);
  if (object.As<Tuple>() && subscript[1].form == Form::kSlice)
    return SliceTuple(*object.As<Tuple>(), subscript[1]);
  const Value index = TENON_TRY(Evaluate(subscript[1]));
  const Span span = SpanOf(subscript);
  if (const auto* dict = object.As<Dict>()) {
    for (size_t i = dict->keys.size(); i-- > 0;) {
      if (AreSameConstant(dict->keys[i], index)) return Value{dict->values[i].held, span};
    }
    return Mismatch(index, "a key of the dict");
  }
  if (const auto* tuple = object.As<Tuple>()) {
    const int64_t size = tuple->size();
    const int64_t position = TENON_TRY(ToConstantInt(index));
    if (position < -size || position >= size)
      return Mismatch(index, absl::StrCat("an index below ", size));
    return Value{(*tuple)[(position + size) % size].held, span};
  }
  if (const auto* imported = object.As<Imported>(); imported && imported->path == "T.Buffer") {
    return CallBuiltin({imported->path, span, ToItems(index)});
  }
  const auto pointer =
      element_types_.find(object.As<Expr>() ? Var::From(*object.As<Expr>()) : Var());
  if (pointer == element_types_.end()) {
    if (object.As<Expr>() && object.As<Expr>()->type() == kHandle) {
      return Error(subscript[0], "a handle cannot be indexed",
                   "give it a buffer with T.match_buffer");
    }
    return Mismatch(object, "a buffer");
  }
  const Expr offset = TENON_TRY(ToPoint(index)).range.min;
  const DataType element = offset.type().is_vector() ? pointer->second.element() : pointer->second;
  return Value{Expr(FlatLoad{element, pointer->first, offset}, span), span};
}

absl::StatusOr<Value> Evaluator::SliceTuple(const Tuple& tuple, const Syntax& slice) {
  if (slice[2]) return Error(slice[2], "a tuple's slice cannot have a step");
  const int64_t size = tuple.size();
  std::array<int64_t, 2> ends = {0, size};
  for (size_t i = 0; i < ends.size(); ++i) {
    if (slice[i]) ends[i] = TENON_TRY(ToConstantInt(TENON_TRY(Evaluate(slice[i]))));
    ends[i] =
        std::clamp<int64_t>(ends[i] < 0 ? ends[i] + size : ends[i], i == 0 ? 0 : ends[0], size);
  }
  return Value{Tuple(tuple.begin() + ends[0], tuple.begin() + ends[1]), SpanOf(slice)};
}

absl::StatusOr<Value> Evaluator::SubscriptBuffer(const Buffer& buffer, const Syntax& subscript) {
  const Syntax& index = subscript[1];
  const Span span = SpanOf(subscript);
  const std::span<const Syntax> items =
      index.form == Form::kTuple ? std::span(index.parts) : std::span(&index, 1);
  if (absl::c_none_of(items, [](const Syntax& item) { return item.form == Form::kSlice; })) {
    return Value{
        TENON_TRY(SelectElements(buffer, ToItems(TENON_TRY(Evaluate(index))), span)), span};
  }
  TENON_TRY(CheckRank(buffer, items.size(), span));
  Selection selection{buffer};
  for (size_t d = 0; d < items.size(); ++d) {
    selection.subscripts.push_back(TENON_TRY(EvaluateSlice(items[d], buffer->shape[d])));
  }
  return Value{std::move(selection), span};
}

absl::StatusOr<Subscript> Evaluator::EvaluateSlice(const Syntax& slice, const Expr& extent) {
  if (slice.form != Form::kSlice) return ToPoint(TENON_TRY(Evaluate(slice)));
  const Span span = SpanOf(slice);
  const Value start =
      slice[0] ? TENON_TRY(Evaluate(slice[0])) : Value{Literal{Scalar::FromInt(kInt64, 0)}, span};
  const Value stop = slice[1] ? TENON_TRY(Evaluate(slice[1])) : Value{extent, span};
  const int64_t step = slice[2] ? TENON_TRY(ToConstantInt(TENON_TRY(Evaluate(slice[2])))) : 1;
  if (step < 1) return Error(slice[2], "a slice's step must be positive");
  return Subscript{TENON_TRY(MakeRange(start, stop, span)), true, step};
}

absl::StatusOr<Value> Evaluator::EvaluateBinary(const Syntax& binary) {
  Value a = TENON_TRY(Evaluate(binary[0]));
  if (const std::optional<bool> known = TruthOf(a);
      known && (binary.word == "and" || binary.word == "or")) {
    return *known == (binary.word == "and") ? Evaluate(binary[1]) : a;
  }
  return ApplyBinary(binary.word, a, TENON_TRY(Evaluate(binary[1])), SpanOf(binary));
}

absl::StatusOr<Value> Evaluator::EvaluateConditional(const Syntax& conditional) {
  const Value condition = TENON_TRY(Evaluate(conditional[0]));
  if (const std::optional<bool> known = TruthOf(condition))
    return Evaluate(conditional[*known ? 1 : 2]);
  const Value if_true = TENON_TRY(Evaluate(conditional[1]));
  const Value if_false = TENON_TRY(Evaluate(conditional[2]));
  const Span span = SpanOf(conditional);
  return Value{TENON_TRY(MakeChoice(true, condition, if_true, if_false, span)), span};
}

absl::StatusOr<Value> Evaluator::EvaluateDict(const Syntax& dict) {
  Dict entries;
  for (size_t i = 0; i < dict.parts.size(); ++i) {
    (i % 2 == 0 ? entries.keys : entries.values).push_back(TENON_TRY(Evaluate(dict[i])));
  }
  return Value{std::move(entries), SpanOf(dict)};
}

absl::StatusOr<Expr> ToMask(const Value& value, int lanes) {
  return value.is_none() ? Expr() : ToExprOf(kBool.with_lanes(lanes), value);
}

absl::Status Unpack(const Syntax& target, const Value& value, const Evaluator& evaluator,
                    absl::FunctionRef<absl::Status(const Syntax& name, const Value& part)> bind) {
  if (target.form == Form::kName) return bind(target, value);
  if (target.form != Form::kTuple) return evaluator.Error(target, "cannot assign to this");
  const size_t count = target.parts.size();
  const size_t star =
      absl::c_find_if(target.parts,
                      [](const Syntax& part) { return part.form == Form::kStarred; }) -
      target.parts.begin();
  const auto* parts = value.As<Tuple>();
  if (parts == nullptr) return Mismatch(value, absl::StrCat(count, " values"));
  if (star < count ? parts->size() + 1 < count : parts->size() != count)
    return ErrorAt(value.span, absl::StrCat("expected ", count, " values, not ", parts->size()));
  auto next = parts->begin();
  for (size_t i = 0; i < count; ++i) {
    const auto first = std::exchange(next, next + (i == star ? parts->size() + 1 - count : 1));
    TENON_TRY(i == star ? Unpack(target[i][0], {Tuple(first, next), value.span}, evaluator, bind) : Unpack(target[i], *first, evaluator, bind));
  }
  return absl::OkStatus();
}

}  // namespace tenon::script
