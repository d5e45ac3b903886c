#include <algorithm>
#include <cstddef>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/cleanup/cleanup.h"
#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "tenon/ir/data_type.h"
#include "tenon/ir/expr.h"
#include "tenon/ir/script/python/lexer.h"
#include "tenon/ir/script/python/syntax.h"
#include "tenon/ir/script/values/evaluator.h"
#include "tenon/ir/script/values/names.h"
#include "tenon/ir/script/values/value.h"
#include "tenon/ir/span.h"
#include "tenon/ir/stmt.h"
#include "tenon/ir/visit.h"
#include "tenon/support/lists.h"
#include "tenon/support/try.h"

namespace tenon::script {
namespace {

// The part of the evaluator that reads text more than once: functions, macros and comprehensions.

constexpr int kMaxCallDepth = 32;
constexpr size_t kMaxBytesSpent = size_t{4} << 20;

const Syntax& ParametersOf(const Syntax& definition) {
  return definition[definition.form == Form::kLambda ? 0 : 1];
}

}  // namespace

absl::Status Evaluator::ChargeExpansion(size_t bytes, const Span& span) {
  bytes_spent_ += bytes + 1;
  if (bytes_spent_ <= kMaxBytesSpent) return absl::OkStatus();
  return ErrorAt(
      span, absl::StrCat("the macros, functions and comprehensions of this file expand to over ",
                         kMaxBytesSpent >> 20, " MiB"));
}

Value Evaluator::MakeClosure(const Syntax& definition) {
  Closure closure{&definition, names_.Capture()};
  if (definition.form == Form::kFunction) {
    for (const Syntax& decorator : definition[0].parts) {
      closure.is_macro = closure.is_macro || PathOf(decorator) == "T.macro";
      for (const Syntax& argument : decorator.parts) {
        if (argument.word == "hygienic" && argument.form == Form::kKeyword &&
            argument[0].word == "False")
          closure.scope = nullptr;
      }
    }
  }
  return {closure, SpanOf(definition)};
}

absl::Status Evaluator::Enter(const Closure& closure, const Arguments& call,
                              absl::FunctionRef<absl::Status(const Syntax& body)> read) {
  const Syntax& definition = *closure.definition;
  const Syntax& body = definition[definition.form == Form::kLambda ? 1 : 2];
  if (body.form == Form::kInvalid) return Error(body, body.word);
  if (calls_ >= kMaxCallDepth)
    return ErrorAt(call.span,
                   absl::StrCat("calls are nested more than ", kMaxCallDepth, " deep here"));
  TENON_TRY(
      ChargeExpansion(std::max<ptrdiff_t>(EndOf(body) - definition.text.data(), 0), call.span));

  const Names::Inner scope(names_, closure.scope);
  ++calls_;
  const absl::Cleanup leave = [&] { --calls_; };
  auto next = call.positional.begin();
  std::vector<std::pair<std::string, Value>> keywords = call.keywords;
  for (const Syntax& parameter : ParametersOf(definition).parts) {
    const std::string& name = parameter[0].word;
    const auto given =
        absl::c_find_if(keywords, [&](const auto& keyword) { return keyword.first == name; });
    if (parameter.word == "*") {
      names_.Bind(name, {Tuple(std::exchange(next, call.positional.end()), call.positional.end()),
                         call.span});
    } else if (parameter.word == "**") {
      Dict rest;
      for (auto& [keyword, value] : std::exchange(keywords, {})) {
        rest.keys.push_back({keyword, call.span});
        rest.values.push_back(std::move(value));
      }
      names_.Bind(name, {std::move(rest), call.span});
    } else if (next != call.positional.end()) {
      names_.Bind(name, *next++);
    } else if (given != keywords.end()) {
      names_.Bind(name, given->second);
      keywords.erase(given);
    } else if (parameter[2]) {
      names_.Bind(name, TENON_TRY(Evaluate(parameter[2])));
    } else {
      return ErrorAt(call.span, absl::StrCat(call.callee, " needs the argument '", name, "'"));
    }
  }
  if (next != call.positional.end())
    return ErrorAt(next->span, absl::StrCat("too many arguments for ", call.callee));
  if (!keywords.empty())
    return ErrorAt(keywords[0].second.span,
                   absl::StrCat("unexpected argument '", keywords[0].first, "' for ", call.callee));
  return read(body);
}

absl::StatusOr<Value> Evaluator::CallClosure(const Closure& closure, const Arguments& call) {
  Value result;
  TENON_TRY(Enter(closure, call, [&](const Syntax& body) -> absl::Status {
    result = closure.definition->form == Form::kLambda
                 ? TENON_TRY(Evaluate(body))
                 : TENON_TRY(RunPython(body)).value_or(Value());
    return absl::OkStatus();
  }));
  if (const auto* expr = result.As<Expr>())
    TENON_TRY(ChargeExpansion(CountNodes(*expr), call.span));
  return Value{std::move(result.held), call.span};
}

absl::StatusOr<std::optional<Value>> Evaluator::RunPython(const Syntax& stmt) {
  if (depth_ > kMaxExpressionDepth) return Error(stmt, "this is nested too deep");
  ++depth_;
  const absl::Cleanup leave = [&] { --depth_; };
  switch (stmt.form) {
    case Form::kSuite:
      for (const Syntax& part : stmt.parts) {
        if (std::optional<Value> result = TENON_TRY(RunPython(part))) return result;
      }
      return std::nullopt;
    case Form::kString:
    case Form::kAssert:
      return std::nullopt;
    case Form::kAssign:
      TENON_TRY(Assign(stmt[0], TENON_TRY(ValueAssigned(stmt))));
      return std::nullopt;
    case Form::kFunction:
      if (!stmt[0].parts.empty()) break;
      names_.Bind(stmt.word, MakeClosure(stmt));
      return std::nullopt;
    case Form::kIf: {
      const Value condition = TENON_TRY(Evaluate(stmt[0]));
      if (!TruthOf(condition))
        return ErrorAt(condition.span, "a function that gives a value can branch only on constants",
                       "write `a if condition else b`, or make it a @T.prim_func");
      const Syntax& taken = stmt[*TruthOf(condition) ? 1 : 2];
      return taken ? RunPython(taken) : std::nullopt;
    }
    case Form::kFor: {
      const Value items = TENON_TRY(Evaluate(stmt[1]));
      if (!items.As<Tuple>()) return Mismatch(items, "a tuple");
      for (const Value& item : *items.As<Tuple>()) {
        TENON_TRY(ChargeExpansion(stmt.text.size(), items.span));
        TENON_TRY(Assign(stmt[0], item));
        if (std::optional<Value> result = TENON_TRY(RunPython(stmt[2]))) return result;
      }
      return std::nullopt;
    }
    case Form::kExit:
      if (stmt.word != "return") break;
      return stmt[0] ? TENON_TRY(Evaluate(stmt[0])) : Value();
    case Form::kInvalid:
      return Error(stmt, stmt.word);
    default:
      break;
  }
  return Error(stmt, "this cannot stand in a function whose value an expression uses",
               "call a macro in a statement of its own, or as the whole value of an assignment");
}

absl::Status Evaluator::Comprehend(const Syntax& comprehension, size_t clause, Tuple& items) {
  if (clause == comprehension.parts.size()) return AppendItem(comprehension[0], items);
  const Syntax& parts = comprehension[clause];
  const Value value = TENON_TRY(Evaluate(parts.parts.back()));
  if (parts.parts.size() == 1) {
    if (!TruthOf(value)) return Mismatch(value, "a constant");
    return *TruthOf(value) ? Comprehend(comprehension, clause + 1, items) : absl::OkStatus();
  }
  if (!value.As<Tuple>()) return Mismatch(value, "a tuple");
  for (const Value& item : *value.As<Tuple>()) {
    TENON_TRY(ChargeExpansion(comprehension.text.size(), value.span));
    TENON_TRY(Assign(parts[0], item));
    TENON_TRY(Comprehend(comprehension, clause + 1, items));
  }
  return absl::OkStatus();
}

absl::StatusOr<Value> Evaluator::ToFormula(const Value& lambda, std::vector<Expr> identities) {
  const auto* closure = lambda.As<Closure>();
  if (closure == nullptr) return Mismatch(lambda, "a lambda");
  const std::vector<Syntax>& parameters = ParametersOf(*closure->definition).parts;
  const size_t count = identities.size();
  if (count > 0 && parameters.size() != 2 * count)
    return ErrorAt(lambda.span, "a reducer takes two arguments for each identity");
  Formula formula{.identities = std::move(identities)};
  Arguments call{"the lambda", lambda.span};
  for (size_t i = 0; i < parameters.size(); ++i) {
    const DataType type = count > 0 ? formula.identities[i % count].type() : kInt64;
    call.positional.push_back(ValueOf(
        formula.parameters.emplace_back(parameters[i][0].word, type, SpanOf(parameters[i]))));
  }
  const Tuple results = ToItems(TENON_TRY(CallClosure(*closure, call)));
  if (count > 0 && results.size() != count)
    return ErrorAt(lambda.span, "a reducer gives one value for each identity");
  for (size_t i = 0; i < results.size(); ++i)
    formula.results.push_back(TENON_TRY(count > 0
                                            ? ToExprOf(formula.identities[i].type(), results[i])
                                            : ToScalarInteger(results[i])));
  return Value{std::move(formula), lambda.span};
}

absl::StatusOr<Value> Evaluator::CallWithFormula(const Arguments& call) {
  if (call.callee == "T.index_map")
    return ToFormula(TENON_TRY(call.Bind({"mapping", "inverse_index_map", "index_dtype"}, 1))[0],
                     {});
  const Tuple args = TENON_TRY(call.Bind({"combiner", "identity"}, 2));
  std::vector<Expr> identities = TENON_TRY(TryMap(ToItems(args[1]), ToNumber));
  if (identities.empty()) return Mismatch(args[1], "at least one identity");
  return ToFormula(args[0], std::move(identities));
}

}  // namespace tenon::script
