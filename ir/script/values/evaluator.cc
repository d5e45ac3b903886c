#include "tenon/ir/script/values/evaluator.h"

#include <cmath>
#include <ranges>
#include <variant>

#include "absl/algorithm/container.h"
#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "tenon/ir/operation.h"
#include "tenon/ir/scalar.h"
#include "tenon/ir/script/python/grammar.h"
#include "tenon/ir/script/python/lexer.h"
#include "tenon/ir/script/values/buffers.h"
#include "tenon/ir/script/values/builtins.h"
#include "tenon/ir/script/values/foreign_calls.h"
#include "tenon/ir/script/values/number_and_string_literals.h"
#include "tenon/ir/script/values/operators.h"
#include "tenon/ir/script/values/python_builtins.h"
#include "tenon/ir/script/values/suggestion.h"
#include "tenon/support/try.h"

namespace tenon::script {
namespace {

constexpr size_t kMaxItems = 1 << 16;

constexpr std::pair<std::string_view, double> kMathConstants[] = {
    {"math.pi", M_PI},  {"math.e", M_E},  {"math.inf", HUGE_VAL},
    {"numpy.pi", M_PI}, {"numpy.e", M_E}, {"numpy.inf", HUGE_VAL}};
constexpr std::string_view kCallsWithLayout[] = {"T.Buffer", "T.match_buffer", "T.decl_buffer",
                                                 "T.alloc_buffer", "T.sblock_alloc_buffer"};

std::string DottedName(const Syntax& syntax, Names& names) {
  if (syntax.form == Form::kMember) {
    std::string path = DottedName(syntax[0], names);
    if (path.empty()) return path;
    path.append(1, '.').append(syntax.word);
    return CanonicalPath(std::move(path));
  }
  const Value* value = syntax.form == Form::kName ? names.Find(syntax.word) : nullptr;
  return value != nullptr && value->As<Imported>() ? value->As<Imported>()->path : "";
}

}  // namespace

Evaluator::Evaluator(std::shared_ptr<const Source> source) : source_(std::move(source)) {
  // Printed scripts often leave their imports out.
  for (const char* name : {"T", "I", "tvm", "TypeVar", "getattr"}) names_.BindImport(name, name);
  for (const std::string_view name : kPythonFunctions) names_.BindImport(std::string(name), name);
  names_.Bind("True", BoolValue(true, {}));
  names_.Bind("False", BoolValue(false, {}));
  names_.Bind("None", {});
  // The script counts as imported, so `if __name__ == "__main__"` is skipped.
  names_.Bind("__name__", {std::string("script")});
}

Span Evaluator::SpanOf(const Syntax& syntax) const {
  const std::string& text = source_->text;
  const std::less<> before;
  const bool is_elsewhere = before(syntax.text.data(), text.data()) ||
                            before(text.data() + text.size(), syntax.text.data());
  return is_elsewhere ? text_span_ : script::SpanOf(source_, syntax.text);
}

absl::Status Evaluator::Error(const Syntax& at, std::string_view message,
                              std::string_view hint) const {
  return ErrorAt(SpanOf(at), message, hint);
}

void Evaluator::BindObject(const std::string& name, Function function) {
  names_.BindImport(name, name);
  functions_[name] = std::move(function);
}

absl::StatusOr<Value> Evaluator::LookUp(const Syntax& name) {
  if (const Value* found = names_.Read(name.word)) {
    if (const auto* error = found->As<absl::Status>()) return *error;
    return Value{found->held, SpanOf(name)};
  }
  if (kernel_ && kernel_->sizes.contains(name.word))
    return Value{kernel_->sizes[name.word], SpanOf(name)};
  std::string hint = kernel_ ? DidYouMean(name.word, names_.Visible()) : "";
  if (!absl::c_all_of(name.word, absl::ascii_isascii)) {
    hint = "it holds a character that is not ASCII, such as a curly quote or a no-break space";
  } else {
    absl::StrAppend(&hint, hint.empty() ? "" : " If not, ", "define it first, or bind it with -D",
                    name.word, "=VALUE");
  }
  return Error(name, absl::StrCat("unknown name '", name.word, "'"), hint);
}

std::string Evaluator::PathOf(const Syntax& syntax) {
  return DottedName(syntax.form == Form::kCall ? syntax[0] : syntax, names_);
}

absl::StatusOr<Value> Evaluator::Evaluate(const Syntax& syntax) {
  // The syntax has a limit of its own, but calls nest one expression in another.
  if (depth_ > kMaxExpressionDepth)
    return Error(syntax,
                 absl::StrCat("this is more than ", kMaxExpressionDepth, " operations deep"));
  ++depth_;
  absl::StatusOr<Value> value = EvaluateForm(syntax);
  --depth_;
  return value;
}

absl::StatusOr<Value> Evaluator::EvaluateForm(const Syntax& syntax) {
  switch (syntax.form) {
    case Form::kName:
      return LookUp(syntax);
    case Form::kNumber:
      return ReadNumber(syntax.word, SpanOf(syntax));
    case Form::kString:
      return ReadString(syntax.word, SpanOf(syntax),
                        [&](std::string_view text) { return EvaluateText(text, SpanOf(syntax)); });
    case Form::kMember:
      return EvaluateMember(TENON_TRY(Evaluate(syntax[0])), syntax);
    case Form::kCall:
      return EvaluateCall(syntax);
    case Form::kSubscript:
      return EvaluateSubscript(syntax);
    case Form::kBinary:
      return EvaluateBinary(syntax);
    case Form::kPieces:
      return EvaluatePieces(syntax);
    case Form::kPrevious:
      return previous_piece_;
    case Form::kConditional:
      return EvaluateConditional(syntax);
    case Form::kDict:
      return EvaluateDict(syntax);
    case Form::kLambda:
      return MakeClosure(syntax);
    case Form::kUnary:
      return ApplyUnary(syntax.word, TENON_TRY(Evaluate(syntax[0])), SpanOf(syntax));
    case Form::kComprehension:
    case Form::kTuple: {
      Tuple items;
      if (syntax.form == Form::kComprehension) {
        const Names::Inner scope(names_);
        TENON_TRY(Comprehend(syntax, 1, items));
      } else {
        items.reserve(syntax.parts.size());
        for (const Syntax& item : syntax.parts) TENON_TRY(AppendItem(item, items));
      }
      return Value{std::move(items), SpanOf(syntax)};
    }
    default:
      return Error(syntax, "this cannot be used as a value");
  }
}

absl::StatusOr<const Syntax*> Evaluator::ParseText(std::string_view text, const Span& span) {
  TENON_TRY(ChargeExpansion(text.size(), span));
  auto source = std::make_shared<const Source>("", std::string(absl::StripAsciiWhitespace(text)));
  absl::StatusOr<Syntax> suite = ParseSyntax(source);
  if (!suite.ok() || suite->parts.size() != 1 || (*suite)[0].form >= Form::kSuite)
    return ErrorAt(span, absl::StrCat("'", text, "' is not an expression"));
  text_span_ = span;
  return &texts_.emplace_back(std::move(source), std::move(suite->parts[0])).second;
}

absl::StatusOr<Value> Evaluator::EvaluateText(std::string_view text, const Span& span) {
  return Evaluate(*TENON_TRY(ParseText(text, span)));
}

absl::Status Evaluator::AppendItem(const Syntax& item, Tuple& items) {
  if (item.form != Form::kStarred) {
    items.push_back(TENON_TRY(Evaluate(item)));
  } else {
    const Value value = TENON_TRY(Evaluate(item[0]));
    if (!value.As<Tuple>()) return Mismatch(value, "a tuple");
    for (const Value& element : *value.As<Tuple>()) items.push_back({element.held, value.span});
  }
  return items.size() <= kMaxItems
             ? absl::OkStatus()
             : Error(item, absl::StrCat("there are over ", kMaxItems, " items here"));
}

Buffer Evaluator::BufferBehind(const Value& value) const {
  if (const auto* buffer = value.As<Buffer>()) return *buffer;
  if (const auto* declared = value.As<BufferDeclaration>()) return declared->unnamed;
  const auto found = pointees_.find(value.AsVar());
  return found != pointees_.end() ? found->second.buffer : Buffer();
}

absl::StatusOr<Value> Evaluator::EvaluateMember(const Value& object, const Syntax& member) {
  const std::string& name = member.word;
  const Span span = SpanOf(member);
  if (const auto* imported = object.As<Imported>()) {
    std::string path = CanonicalPath(absl::StrCat(imported->path, ".", name));
    if (const std::optional<double> number = FindIn(kMathConstants, path))
      return Value{Literal{Scalar::FromDouble(kFloat64, *number)}, span};
    return Value{Imported{std::move(path)}, span};
  }
  if (const Buffer buffer = BufferBehind(object)) return MemberOf(buffer, name, span);
  if (const auto* owner = object.As<Class>();
      owner != nullptr && owner->members->values.contains(name)) {
    const Value& found = owner->members->values.at(name);
    if (const auto* error = found.As<absl::Status>()) return *error;
    return Value{found.held, span};
  }
  if (name == "dtype") return Value{TENON_TRY(ToExpr(object)).type().name(), span};
  if (name == "value" && (object.As<Literal>() || object.As<Expr>()))
    return IntValue(TENON_TRY(ToConstantInt(object)), span);
  return Error(member, absl::StrCat("this has no member '", name, "'"));
}

absl::StatusOr<Arguments> Evaluator::EvaluateArguments(const Syntax& call) {
  if (call.form != Form::kCall) return Error(call, "expected a call, with brackets");
  Arguments arguments{PathOf(call), SpanOf(call)};
  if (arguments.callee.empty())
    arguments.callee = call[0].word.empty() ? "this function" : call[0].word;
  arguments.positional.reserve(call.parts.size() - 1);
  for (const Syntax& argument : call.parts | std::views::drop(1)) {
    if (argument.form == Form::kKeyword) {
      arguments.keywords.emplace_back(argument.word, TENON_TRY(Evaluate(argument[0])));
    } else if (argument.form == Form::kStarred && argument.word == "**") {
      const Value value = TENON_TRY(Evaluate(argument[0]));
      const auto* dict = value.As<Dict>();
      if (dict == nullptr) return Mismatch(value, "a dict");
      for (size_t i = 0; i < dict->keys.size(); ++i)
        arguments.keywords.emplace_back(TENON_TRY(ToText(dict->keys[i])), dict->values[i]);
    } else {
      TENON_TRY(AppendItem(argument, arguments.positional));
    }
  }
  TENON_TRY(UnquoteLayout(arguments));
  return arguments;
}

absl::Status Evaluator::UnquoteLayout(Arguments& call) {
  if (!kernel_ || !absl::c_linear_search(kCallsWithLayout, call.callee)) return absl::OkStatus();
  const bool matches = call.callee == "T.match_buffer";
  // No argument can give values to a view's quoted strides, so such a view is taken to be compact.
  if (!matches && call.Keyword("buffer_type") != nullptr && call.Keyword("data") != nullptr)
    std::erase_if(call.keywords, [](const auto& keyword) {
      return keyword.first == "strides" &&
             absl::c_all_of(ToItems(keyword.second),
                            [](const Value& stride) { return stride.As<std::string>(); });
    });
  if (call.positional.size() > matches) TENON_TRY(Unquote(call.positional[matches], false));
  for (auto& [keyword, value] : call.keywords) {
    if (keyword == "shape" || keyword == "strides" || keyword == "elem_offset")
      TENON_TRY(Unquote(value, matches && keyword == "strides"));
  }
  return absl::OkStatus();
}

absl::Status Evaluator::Unquote(Value& size, bool is_fresh) {
  if (auto* items = std::get_if<Tuple>(&size.held)) {
    for (Value& item : *items) TENON_TRY(Unquote(item, is_fresh));
  }
  if (!size.As<std::string>()) return absl::OkStatus();
  const Syntax& syntax = *TENON_TRY(ParseText(*size.As<std::string>(), size.span));
  if (is_fresh && syntax.form == Form::kName && !kernel_->sizes.contains(syntax.word)) {
    size.held = Var(syntax.word, kInt32, size.span);
    return absl::OkStatus();
  }
  const Names::Inner scope(names_);
  ForEachPart(syntax, [&](const Syntax& part) {
    if (part.form != Form::kName) return;
    const Value* known = kernel_->sizes.contains(part.word) ? nullptr : names_.Find(part.word);
    if (known == nullptr)
      names_.Bind(
          part.word,
          {kernel_->sizes.try_emplace(part.word, part.word, kInt64, size.span).first->second});
  });
  size.held = TENON_TRY(Evaluate(syntax)).held;
  return absl::OkStatus();
}

absl::StatusOr<Value> Evaluator::EvaluateCall(const Syntax& call) {
  const Syntax& callee = call[0];
  if (callee.form != Form::kMember) {
    const Value function = TENON_TRY(Evaluate(callee));
    return Call(function, TENON_TRY(EvaluateArguments(call)));
  }
  const Value object = TENON_TRY(Evaluate(callee[0]));
  Arguments arguments = TENON_TRY(EvaluateArguments(call));
  if (object.As<Imported>() || object.As<Class>())
    return Call(TENON_TRY(EvaluateMember(object, callee)), std::move(arguments));
  if (const Buffer buffer = BufferBehind(object)) return CallMethod(buffer, arguments);
  if (callee.word == "equal")
    return ApplyBinary("==", object, TENON_TRY(arguments.Bind({"other"}, 1))[0], arguments.span);
  if (callee.word != "astype")
    return Error(callee, absl::StrCat("this has no method '", callee.word, "'"));
  const DataType type = TENON_TRY(ToDataType(TENON_TRY(arguments.Bind({"dtype"}, 1))[0]));
  return Value{TENON_TRY(ToExprOf(type, object)), arguments.span};
}

absl::StatusOr<Value> Evaluator::Call(const Value& callee, Arguments arguments) {
  if (const auto* closure = callee.As<Closure>()) return CallClosure(*closure, arguments);
  if (const auto* function = callee.As<Callee>()) return CallFunction(*function, arguments);
  if (!callee.As<Imported>()) return Mismatch(callee, "a function");
  arguments.callee = callee.As<Imported>()->path;
  if (arguments.callee == "getattr") {
    const Tuple args = TENON_TRY(arguments.Bind({"object", "name"}, 2));
    if (!args[0].As<Imported>()) return Mismatch(args[0], "a module, such as T");
    return Value{Imported{CanonicalPath(
                     absl::StrCat(args[0].As<Imported>()->path, ".", TENON_TRY(ToText(args[1]))))},
                 arguments.span};
  }
  if (arguments.callee == "T.comm_reducer" || arguments.callee == "T.index_map")
    return CallWithFormula(arguments);
  const auto own = functions_.empty()
                       ? functions_.end()
                       : functions_.find(arguments.callee.substr(0, arguments.callee.find('.')));
  if (own == functions_.end()) return CallBuiltin(arguments);
  for (Value& value : arguments.positional) {
    if (value.As<Closure>()) value = TENON_TRY(ToFormula(value, {}));
  }
  for (auto& [keyword, value] : arguments.keywords) {
    if (value.As<Closure>()) value = TENON_TRY(ToFormula(value, {}));
  }
  return own->second(arguments);
}

absl::StatusOr<Value> Evaluator::EvaluateBinary(const Syntax& binary) {
  Value a = TENON_TRY(Evaluate(binary[0]));
  if (const std::optional<bool> known = TruthOf(a);
      known && (binary.word == "and" || binary.word == "or")) {
    return *known == (binary.word == "and") ? Evaluate(binary[1]) : a;
  }
  return Apply(binary.word, a, TENON_TRY(Evaluate(binary[1])), SpanOf(binary));
}

absl::StatusOr<Value> Evaluator::Apply(std::string_view op, const Value& a, const Value& b,
                                       const Span& span) {
  if (op == "/" && kernel_ && kernel_->truncates_integers && !(a.As<Literal>() && b.As<Literal>()))
    return ValueOf(TENON_TRY(MakeBinary(BinaryOp::kDiv, a, b, span)));
  return ApplyBinary(op, a, b, span);
}

absl::StatusOr<Value> Evaluator::EvaluatePieces(const Syntax& chain) {
  const Span span = SpanOf(chain);
  std::vector<Let> lets;
  Value value;
  for (const Syntax& piece : chain.parts) {
    if (const auto* expr = value.As<Expr>())
      value.held = lets.emplace_back(Var("part", expr->type(), span), *expr).var;
    previous_piece_ = std::move(value);
    value = TENON_TRY(Evaluate(piece));
  }
  for (Let& let : std::views::reverse(lets)) {
    let.body = TENON_TRY(ToNumber(value));
    value = ValueOf(Expr(std::move(let), span));
  }
  return value;
}

absl::StatusOr<Value> Evaluator::EvaluateConditional(const Syntax& conditional) {
  const Value condition = TENON_TRY(Evaluate(conditional[0]));
  if (const std::optional<bool> known = TruthOf(condition))
    return Evaluate(conditional[*known ? 1 : 2]);
  const Value if_true = TENON_TRY(Evaluate(conditional[1]));
  const Value if_false = TENON_TRY(Evaluate(conditional[2]));
  return ValueOf(TENON_TRY(MakeChoice(true, condition, if_true, if_false, SpanOf(conditional))));
}

absl::StatusOr<Value> Evaluator::EvaluateDict(const Syntax& dict) {
  Dict entries;
  for (size_t i = 0; i < dict.parts.size(); ++i) {
    (i % 2 == 0 ? entries.keys : entries.values).push_back(TENON_TRY(Evaluate(dict[i])));
  }
  return Value{std::move(entries), SpanOf(dict)};
}

absl::StatusOr<Value> Evaluator::ValueAssigned(const Syntax& assignment) {
  if (!assignment[2]) return Error(assignment, "this has no value");
  Value value = TENON_TRY(Evaluate(assignment[2]));
  const std::string_view op = assignment.word;
  if (op == "=") return value;
  return Apply(op.substr(0, op.size() - 1), TENON_TRY(Evaluate(assignment[0])), value,
               SpanOf(assignment));
}

absl::Status Evaluator::Assign(const Syntax& target, const Value& value) {
  return Unpack(target, value, [&](const Syntax& leaf, const Value& part) {
    if (leaf.form != Form::kName) return Error(leaf, "cannot assign to this");
    names_.Bind(leaf.word, part);
    return absl::OkStatus();
  });
}

absl::Status Unpack(const Syntax& target, const Value& value,
                    absl::FunctionRef<absl::Status(const Syntax& leaf, const Value& part)> bind) {
  if (target.form != Form::kTuple) return bind(target, value);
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
    TENON_TRY(i == star ? Unpack(target[i][0], {Tuple(first, next), value.span}, bind)
                        : Unpack(target[i], *first, bind));
  }
  return absl::OkStatus();
}

}  // namespace tenon::script
