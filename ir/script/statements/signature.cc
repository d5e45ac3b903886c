#include "tenon/ir/script/statements/signature.h"

#include <utility>

#include "absl/algorithm/container.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "tenon/ir/expr.h"
#include "tenon/ir/script/statements/assignments.h"
#include "tenon/ir/span.h"
#include "tenon/support/lists.h"
#include "tenon/support/try.h"

namespace tenon::script {
namespace {

// The type that `T.int32` or `T.int32()` names, or void for anything else.
DataType NumberTypeOf(const Syntax& syntax, Evaluator& evaluator) {
  if (syntax.form == Form::kCall && syntax.parts.size() > 1 && syntax[1].form != Form::kKeyword)
    return kVoid;
  const std::string path = evaluator.PathOf(syntax);
  const DataType type = DataType::FromName(absl::StripPrefix(path, "T.")).value_or(kVoid);
  return type.is_number() ? type : kVoid;
}

// A quoted size may name a parameter or a variable that is declared after it.
void NoteLaterSizes(const Syntax& definition, Evaluator& evaluator) {
  const auto note = [&](const Syntax& stmt) {
    if (stmt.form != Form::kAssign || stmt[0].form != Form::kName ||
        (stmt[2] && stmt[2].form != Form::kCall))
      return;
    const DataType type = NumberTypeOf(stmt[stmt[2] ? 2 : 1], evaluator);
    if (type.is_integer())
      evaluator.kernel()->sizes.try_emplace(stmt[0].word, stmt[0].word, type,
                                            evaluator.SpanOf(stmt[0]));
  };
  absl::c_for_each(definition[1].parts, note);
  absl::c_for_each(definition[2].parts, note);
}

absl::StatusOr<Param> ReadParameter(const Syntax& parameter, BodyBuilder& builder) {
  Evaluator& evaluator = builder.evaluator();
  const std::string& name = parameter[0].word;
  const Span span = evaluator.SpanOf(parameter[0]);
  if (parameter.word != "=") return ErrorAt(span, "a kernel cannot take any number of arguments");
  if (evaluator.names().IsBoundInInnermostScope(name))
    return ErrorAt(span, absl::StrCat("two parameters are named '", name, "'"));
  if (!parameter[1]) {
    return ErrorAt(span, absl::StrCat("the parameter '", name, "' needs a type"),
                   "such as T.Buffer((16,), \"float32\"), T.handle or T.int32");
  }
  Value type = TENON_TRY(evaluator.Evaluate(parameter[1]));
  // Python lets any annotation stand in quotes.
  if (type.As<std::string>() && !ToDataType(type).ok() &&
      absl::StrContains(*type.As<std::string>(), '.'))
    type = TENON_TRY(evaluator.EvaluateText(*type.As<std::string>(), type.span));
  if (const auto* declared = type.As<BufferDeclaration>()) {
    if (declared->unnamed->is_view) return ErrorAt(span, "a parameter cannot have another's data");
    BufferNode node = *declared->unnamed;
    node.span = span;
    return Param{Var(absl::StrCat(name, "_handle"), kHandle, span),
                 builder.DeclareBuffer(name, std::move(node))};
  }
  const VarDeclaration scalar = TENON_TRY(ToDeclaration(type));
  if (scalar.type == kVoid) return Mismatch(type, "a buffer or a scalar type");
  const Var var = builder.DeclareVar(name, scalar, span);
  builder.scope().defined.insert(var);
  return Param{var};
}

}  // namespace

absl::StatusOr<std::vector<Param>> ReadParameters(const Syntax& definition, BodyBuilder& builder) {
  NoteLaterSizes(definition, builder.evaluator());
  for (const Syntax& size : definition[4].parts)
    builder.DeclareVar(size[0].word, {kInt64}, builder.evaluator().SpanOf(size));
  return TryMap(definition[1].parts,
                [&](const Syntax& each) { return ReadParameter(each, builder); });
}

absl::StatusOr<std::optional<DataType>> ReadResultType(const Syntax& definition,
                                                       Evaluator& evaluator) {
  if (!definition[3]) return std::nullopt;
  const Value type = TENON_TRY(evaluator.Evaluate(definition[3]));
  return type.is_none() ? kVoid : TENON_TRY(ToDeclaration(type)).type;
}

Callee SignatureOf(const Syntax& definition, std::string name, Evaluator& evaluator) {
  Callee callee{std::move(name)};
  if (definition[2].form == Form::kInvalid) return callee;
  for (const Syntax& parameter : definition[1].parts)
    callee.parameters.push_back(NumberTypeOf(parameter[1], evaluator));
  callee.result = ReadResultType(definition, evaluator).value_or(kVoid).value_or(kVoid);
  return callee;
}

}  // namespace tenon::script
