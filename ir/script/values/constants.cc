#include "tenon/ir/script/values/constants.h"

#include <cstddef>
#include <memory>

#include "absl/strings/str_cat.h"
#include "tenon/ir/expr.h"
#include "tenon/ir/script/python/lexer.h"
#include "tenon/ir/span.h"
#include "tenon/support/diagnostic.h"

namespace tenon::script {

Constants::Constants(Evaluator& evaluator, const std::map<std::string, std::string>& definitions)
    : evaluator_(evaluator) {
  for (const auto& [name, text] : definitions) {
    const auto source = std::make_shared<const Source>(absl::StrCat("-D", name), text);
    const absl::StatusOr<Value> value = evaluator.EvaluateText(text, SpanOf(source, source->text));
    definitions_[name] = value.ok() && !value->As<Imported>() ? *value : Value{text};
  }
  for (const auto& [name, value] : definitions_) evaluator.names().Bind(name, value);
}

void Constants::Assign(const Syntax& target, const absl::StatusOr<Value>& value) {
  const auto bind = [&](const Syntax& name, const Value& part) {
    if (name.form != Form::kName)
      return evaluator_.Error(name, "a kernel depends on this assignment, which is not run");
    if (const auto defined = definitions_.find(name.word); defined != definitions_.end()) {
      overridden_.insert(name.word);
      evaluator_.names().Bind(name.word, defined->second);
    } else if (const auto* declared = part.As<VarDeclaration>();
               declared != nullptr && declared->type.is_number()) {
      evaluator_.names().Bind(name.word, {Var(name.word, declared->type, evaluator_.SpanOf(name))});
    } else {
      evaluator_.names().Bind(name.word, part);
    }
    return absl::OkStatus();
  };
  const absl::Status status = value.ok() ? Unpack(target, *value, bind) : value.status();
  if (status.ok()) return;
  if (target.form == Form::kName) bind(target, {status}).IgnoreError();
  if (target.form == Form::kSubscript || target.form == Form::kStarred) Assign(target[0], status);
  if (target.form == Form::kTuple) {
    for (const Syntax& part : target.parts) Assign(part, status);
  }
}

void Constants::Forget(const Syntax& stmt, const absl::Status& reason) {
  switch (stmt.form) {
    case Form::kFunction:
    case Form::kClass:
      return Assign({Form::kName, stmt.word, stmt.text}, reason);
    case Form::kAssign:
    case Form::kFor:
      Assign(stmt[0], reason);
      break;
    case Form::kWith:
      Assign(stmt[1], reason);
      break;
    case Form::kCall:
      // Such as `sizes.append(8)`.
      if (stmt[0].form == Form::kMember && stmt[0][0].form != Form::kMember) {
        const Value* object = evaluator_.names().Find(stmt[0][0].word);
        if (object == nullptr || object->As<Tuple>() || object->As<Dict>())
          Assign(stmt[0][0], reason);
      }
      return;
    case Form::kInvalid:
      for (const Syntax& name : stmt.parts) Assign(name, reason);
      return;
    default:
      break;
  }
  for (const Syntax& part : stmt.parts) {
    if (stmt.form >= Form::kSuite && (part.form >= Form::kSuite || stmt.form == Form::kSuite))
      Forget(part, reason);
  }
}

void Constants::BindParameters(const Syntax& definition, const Arguments* call) {
  for (size_t i = 0; i < definition[1].parts.size(); ++i) {
    const Syntax& parameter = definition[1][i];
    const Syntax& name = parameter[0];
    if (parameter.word != "=") call = nullptr;
    const Value* given = call == nullptr               ? nullptr
                         : i < call->positional.size() ? &call->positional[i]
                                                       : call->Keyword(name.word);
    if (given != nullptr) {
      Assign(name, *given);
    } else if (parameter[2]) {
      Assign(name, evaluator_.Evaluate(parameter[2]));
    } else {
      Assign(name, evaluator_.Error(
                       name, absl::StrCat("a kernel uses '", name.word, "', which has no value"),
                       absl::StrCat("bind it with -D", name.word, "=VALUE")));
    }
  }
}

absl::Status Constants::CheckAllUsed() const {
  for (const auto& [name, value] : definitions_) {
    if (evaluator_.names().WasReadFromModule(name) || overridden_.contains(name)) continue;
    return ErrorAt(
        Diagnostic::kBadUsage, {},
        absl::StrCat("-D", name, ": the script uses no constant or free name '", name, "'"));
  }
  return absl::OkStatus();
}

}  // namespace tenon::script
