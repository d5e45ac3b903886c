

#include "tenon/ir/script/parser.h"

#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "absl/status/status.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/strip.h"
#include "tenon/ir/expr.h"
#include "tenon/ir/script/evaluator.h"
#include "tenon/ir/script/function_reader.h"
#include "tenon/ir/script/operators.h"
#include "tenon/ir/script/syntax.h"
#include "tenon/ir/script/value.h"
#include "tenon/ir/span.h"
#include "tenon/ir/try.h"

namespace tenon {
namespace {

using script::Evaluator;
using script::Form;
using script::Syntax;
using script::Value;

constexpr size_t kMaxErrors = 20;

Value ValueOfDefinition(const std::string& name, const std::string& text) {
  const auto source = std::make_shared<const Source>(Source{absl::StrCat("-D", name), text});
  const absl::StatusOr<Syntax> suite = script::ParseSyntax(source);
  if (suite.ok() && suite->parts.size() == 1) {
    absl::StatusOr<Value> value = Evaluator(source).Evaluate((*suite)[0]);
    if (value.ok() && !value->As<script::Imported>()) return *std::move(value);
  }
  return {text};
}

class ModuleReader {
 public:
  ModuleReader(const std::shared_ptr<const Source>& source, const Definitions& definitions,
               std::string_view only_function)
      : evaluator_(source), definitions_(definitions), only_function_(only_function) {
    for (const auto& [name, text] : definitions)
      evaluator_.Bind(name, ValueOfDefinition(name, text));
  }

  absl::StatusOr<Module> Read(const Syntax& file) {
    if (const absl::Status status = ReadStatement(file); !status.ok())
      errors_.emplace_back(status.message());
    if (!errors_.empty()) return absl::InvalidArgumentError(absl::StrJoin(errors_, "\n"));
    if (names_.empty()) {
      if (first_invalid_ != nullptr) return evaluator_.Error(*first_invalid_, first_invalid_->word);
      return evaluator_.Error(
          file, "this file has no kernel",
          "a kernel is a function under @T.prim_func, at the top level or in an ir_module class");
    }
    for (const auto& [name, text] : definitions_) {
      if (evaluator_.WasLookedUp(name) || overridden_.contains(name)) continue;
      return absl::NotFoundError(
          absl::StrCat("error: -D", name, ": the script never uses '", name, "'"));
    }
    return std::move(module_);
  }

 private:
  absl::Status ReadStatement(const Syntax& stmt) {
    switch (stmt.form) {
      case Form::kSuite:
        for (const Syntax& part : stmt.parts) TENON_TRY(ReadStatement(part));
        break;
      case Form::kImport:
        for (const Syntax& name : stmt.parts) evaluator_.BindImport(name.word, name[0].word);
        break;
      case Form::kAssign:
        Assign(stmt[0], ValueAssigned(stmt));
        break;
      case Form::kFunction:
        return ReadDefinition(stmt);
      case Form::kClass:
        return ReadClass(stmt);
      case Form::kIf:
        return ReadIf(stmt);
      case Form::kInvalid:
        // Skipping one of these could drop a kernel, or the end of one, without a word.
        if (stmt.word == script::kUnexpectedIndentation) return evaluator_.Error(stmt, stmt.word);
        if (first_invalid_ == nullptr) first_invalid_ = &stmt;
        return Skip(stmt, evaluator_.Error(stmt, stmt.word));
      default:
        return Skip(stmt,
                    evaluator_.Error(stmt, "a kernel depends on this statement, which is not run"));
    }
    return absl::OkStatus();
  }

  // Whatever a statement that is not run might have changed must not be used with its old value.
  absl::Status Skip(const Syntax& stmt, const absl::Status& reason) {
    switch (stmt.form) {
      case Form::kFunction:
        return FindDecorator(stmt, "prim_func") != nullptr ? reason : absl::OkStatus();
      case Form::kClass:
        return FindDecorator(stmt, "ir_module") != nullptr ? reason : absl::OkStatus();
      case Form::kAssign:
      case Form::kFor:
        Assign(stmt[0], reason);
        break;
      case Form::kWith:
        Assign(stmt[1], reason);
        break;
      case Form::kCall:
        // Such as `sizes.append(8)`.
        if (stmt[0].form == Form::kMember && evaluator_.PathOf(stmt).empty())
          Assign(stmt[0][0], reason);
        break;
      case Form::kInvalid:
        for (const Syntax& effect : stmt.parts) {
          if (effect.form == Form::kMember) return reason;
          Assign(effect, reason);
        }
        break;
      default:
        break;
    }
    for (const Syntax& part : stmt.parts) {
      if (stmt.form >= Form::kSuite && (part.form >= Form::kSuite || stmt.form == Form::kSuite))
        TENON_TRY(Skip(part, reason));
    }
    return absl::OkStatus();
  }

  absl::StatusOr<Value> ValueAssigned(const Syntax& assignment) {
    Value value = TENON_TRY(evaluator_.Evaluate(assignment[2]));
    if (assignment.word == "=") return value;
    return script::ApplyBinary(assignment.word.substr(0, assignment.word.size() - 1),
                               TENON_TRY(evaluator_.Evaluate(assignment[0])), value, value.span);
  }

  // A value that cannot be worked out is an error only if a kernel uses it.
  void Assign(const Syntax& target, const absl::StatusOr<Value>& value) {
    const auto bind = [&](const Syntax& name, const Value& part) {
      if (definitions_.contains(name.word)) {
        overridden_.insert(name.word);
      } else if (const auto* declared = part.As<script::VarDeclaration>()) {
        evaluator_.Bind(name.word, {Var(name.word, declared->type, evaluator_.SpanOf(name))});
      } else {
        evaluator_.Bind(name.word, part);
      }
      return absl::OkStatus();
    };
    const absl::Status status =
        value.ok() ? script::Unpack(target, *value, evaluator_, bind) : value.status();
    if (status.ok()) return;
    if (target.form == Form::kName) bind(target, {status}).IgnoreError();
    if (target.form == Form::kSubscript) Assign(target[0], status);
    if (target.form == Form::kTuple) {
      for (const Syntax& part : target.parts) Assign(part, status);
    }
  }

  absl::Status ReadIf(const Syntax& stmt) {
    const absl::StatusOr<Value> condition = evaluator_.Evaluate(stmt[0]);
    if (!condition.ok()) return Skip(stmt, condition.status());
    const std::optional<bool> known = script::TruthOf(*condition);
    if (!known) return Skip(stmt, script::Mismatch(*condition, "a constant"));
    const Syntax& taken = stmt[*known ? 1 : 2];
    return taken ? ReadStatement(taken) : absl::OkStatus();
  }

  static const Syntax* FindDecorator(const Syntax& definition, std::string_view name) {
    for (const Syntax& decorator : definition[0].parts) {
      if ((decorator.form == Form::kCall ? decorator[0] : decorator).word == name)
        return &decorator;
    }
    return nullptr;
  }

  absl::Status ReadClass(const Syntax& definition) {
    if (FindDecorator(definition, "ir_module") == nullptr) return absl::OkStatus();
    if (definition[1].form == Form::kInvalid)
      return evaluator_.Error(definition[1], definition[1].word);
    if (module_.name.empty()) module_.name = definition.word;
    class_name_ = definition.word;
    evaluator_.PushScope();
    absl::Status status = ReadStatement(definition[1]);
    evaluator_.PopScope();
    class_name_.clear();
    return status;
  }

  absl::Status ReadDefinition(const Syntax& definition) {
    const Syntax* decorator = FindDecorator(definition, "prim_func");
    if (decorator == nullptr) return absl::OkStatus();
    if (evaluator_.PathOf(*decorator) != "T.prim_func") {
      return evaluator_.Error(*decorator, "this prim_func is not from tvm.script.tir",
                              "write: from tvm.script import tir as T");
    }
    // A second class's `main` goes by the name of its class too.
    const bool qualify =
        names_.contains(definition.word) && !class_name_.empty() && class_name_ != module_.name;
    const std::string name =
        qualify ? absl::StrCat(class_name_, "_", definition.word) : definition.word;
    if (!names_.insert(name).second)
      return evaluator_.Error(definition, absl::StrCat("two kernels are named '", name, "'"));
    absl::StatusOr<PrimFunc> func = script::ReadFunction(definition, evaluator_);
    if (func.ok()) {
      func->name = name;
      module_.functions.push_back(*std::move(func));
    } else if ((only_function_.empty() || only_function_ == name) && errors_.size() < kMaxErrors) {
      errors_.emplace_back(func.status().message());
    }
    return absl::OkStatus();
  }

  Evaluator evaluator_;
  const Definitions& definitions_;
  absl::flat_hash_set<std::string> overridden_;
  absl::flat_hash_set<std::string> names_;
  const Syntax* first_invalid_ = nullptr;
  std::string_view only_function_;
  std::string class_name_;
  std::vector<std::string> errors_;
  Module module_;
};

}  // namespace

absl::StatusOr<Module> ParseScript(std::string_view text, std::string_view name,
                                   const Definitions& definitions, std::string_view only_function) {
  if (text.size() > kMaxScriptBytes) {
    return absl::InvalidArgumentError(absl::StrCat(name, ":1:1: error: a script can have at most ",
                                                   kMaxScriptBytes >> 20, " MiB"));
  }
  absl::ConsumePrefix(&text, "\xEF\xBB\xBF");
  const auto source = std::make_shared<const Source>(
      Source{std::string(name), absl::StrReplaceAll(text, {{"\r\n", "\n"}, {"\r", "\n"}})});
  const Syntax file = TENON_TRY(script::ParseSyntax(source));
  return ModuleReader(source, definitions, only_function).Read(file);
}

}  // namespace tenon
