#include "tenon/ir/script/parser.h"

#include <deque>
#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "absl/status/status.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "tenon/ir/call_graph.h"
#include "tenon/ir/script/python/grammar.h"
#include "tenon/ir/script/python/syntax.h"
#include "tenon/ir/script/statements/dialect.h"
#include "tenon/ir/script/statements/function_reader.h"
#include "tenon/ir/script/statements/signature.h"
#include "tenon/ir/script/values/constants.h"
#include "tenon/ir/script/values/evaluator.h"
#include "tenon/ir/script/values/names.h"
#include "tenon/ir/script/values/value.h"
#include "tenon/ir/span.h"
#include "tenon/support/diagnostic.h"
#include "tenon/support/try.h"

namespace tenon {
namespace {

using script::Form;
using script::Names;
using script::Syntax;
using script::Value;

const Syntax* FindDecorator(const Syntax& definition, std::string_view name) {
  for (const Syntax& decorator : definition[0].parts) {
    if ((decorator.form == Form::kCall ? decorator[0] : decorator).word == name) return &decorator;
  }
  return nullptr;
}

bool IsKernel(const Syntax& stmt) {
  return stmt.form == Form::kFunction && FindDecorator(stmt, "prim_func") != nullptr;
}

// TVM's test classes take these two for kernels, with no decorator.
bool IsBeforeOrExpected(const Syntax& method) {
  return (method.word == "before" || method.word == "expected") && method[0].parts.empty() &&
         (method[1].parts.empty() || method[1][0][0].word != "self");
}

// Whether `stmt` defines a kernel. With `or_in_factory`, a kernel inside a plain function counts.
bool HasKernel(const Syntax& stmt, bool or_in_factory) {
  if (stmt.form == Form::kInvalid)
    return absl::c_any_of(stmt.parts,
                          [](const Syntax& part) { return part.form == Form::kMember; });
  if (stmt.form == Form::kFunction && (IsKernel(stmt) || !or_in_factory)) return IsKernel(stmt);
  return stmt.form >= Form::kSuite && absl::c_any_of(stmt.parts, [&](const Syntax& part) {
           return HasKernel(part, or_in_factory);
         });
}

// Finds the kernels of a file, and reads each with the names that Python would give it.
class ModuleReader {
 public:
  ModuleReader(const std::shared_ptr<const Source>& source, const Definitions& definitions,
               std::string_view only_function)
      : evaluator_(source),
        constants_(evaluator_, definitions),
        only_function_(only_function),
        imports_tirx_(script::ImportsTirx(source->text)) {}

  absl::StatusOr<Module> Read(const Syntax& file) {
    ReadStatement(file);
    // Factories are read last: Python calls them after the file has run, so they see all its names.
    for (; !factories_.empty(); factories_.pop_front()) ReadFactory(factories_.front());
    TENON_TRY(ReportFailures());
    if (names_.empty()) {
      if (first_invalid_ != nullptr) return evaluator_.Error(*first_invalid_, first_invalid_->word);
      return evaluator_.Error(file, "this file has no kernel",
                              "a kernel is a function under @T.prim_func");
    }
    TENON_TRY(constants_.CheckAllUsed());
    return std::move(module_);
  }

 private:
  // A plain function with kernels inside.
  struct Factory {
    const Syntax* definition;
    script::Scope* scope;
    std::string path;
  };

  struct Failure {
    std::string function;  // Empty for a failure outside any kernel.
    bool is_nested;
    absl::Status error;
  };

  void Fail(absl::Status error, std::string function = "") {
    failures_.push_back({std::move(function), is_nested_, std::move(error)});
  }

  // A kernel that calls an unreadable kernel is skipped too.
  void DropCallersOfFailures() {
    absl::flat_hash_set<std::string> dropped;
    for (const PrimFunc& func : module_.functions) {
      const absl::flat_hash_set<std::string> reached = FunctionsReachedFrom(module_, func.name);
      if (absl::c_none_of(failures_, [&](const Failure& failure) {
            return reached.contains(failure.function);
          }))
        continue;
      dropped.insert(func.name);
      module_.notes.push_back(FormatDiagnostic(
          func.span, "note", absl::StrCat("'", func.name, "' is skipped: it calls one that is")));
    }
    std::erase_if(module_.functions,
                  [&](const PrimFunc& func) { return dropped.contains(func.name); });
  }

  absl::Status ReportFailures() {
    if (!failures_.empty() && only_function_.empty()) DropCallersOfFailures();
    const bool has_kernel = !module_.functions.empty();
    const absl::flat_hash_set<std::string> needed = FunctionsReachedFrom(module_, only_function_);
    const bool is_found = !only_function_.empty() && names_.contains(only_function_);
    Findings errors(script::kMaxErrors);
    for (const Failure& failure : failures_) {
      const bool matters = failure.function.empty()
                               ? !failure.is_nested || !(is_found || has_kernel)
                           : !only_function_.empty() ? needed.contains(failure.function)
                                                     : !failure.is_nested || !has_kernel;
      if (matters) errors.Add(failure.error);
      if (matters || !only_function_.empty()) continue;
      const std::string skipped = failure.function.empty() ? "this" : "'" + failure.function + "'";
      for (Diagnostic& note : DiagnosticsOf(failure.error)) {
        note.message = absl::StrCat(skipped, " is skipped: ", note.message);
        module_.notes.push_back(note.Format("note"));
      }
    }
    return errors.status();
  }

  void ReadStatement(const Syntax& stmt) {
    switch (stmt.form) {
      case Form::kSuite:
        for (const Syntax& part : stmt.parts) ReadStatement(part);
        return;
      case Form::kImport:
        for (const Syntax& name : stmt.parts)
          evaluator_.names().BindImport(name.word, name[0].word);
        return;
      case Form::kAssign:
        NoteCall(stmt[2]);
        if (stmt[2]) constants_.Assign(stmt[0], evaluator_.ValueAssigned(stmt));
        return;
      case Form::kFunction:
        return ReadDefinition(stmt);
      case Form::kClass:
        return ReadClass(stmt);
      case Form::kIf:
        return ReadIf(stmt);
      case Form::kWith:
        constants_.Assign(stmt[1], NotRun(stmt));
        return ReadStatement(stmt[2]);
      case Form::kFor:
        constants_.Forget(stmt, NotRun(stmt));
        if (!HasKernel(stmt, true)) return;
        ReadStatement(stmt[2]);
        return constants_.Forget(stmt, NotRun(stmt));
      case Form::kInvalid:
        // A misindented line may be the end of a kernel, so it must not be skipped silently.
        if (stmt.word == script::kUnexpectedIndentation)
          return Fail(evaluator_.Error(stmt, stmt.word));
        if (first_invalid_ == nullptr) first_invalid_ = &stmt;
        return Skip(stmt, evaluator_.Error(stmt, stmt.word));
      case Form::kString:
        return;
      default:
        NoteCall(stmt);
        return Skip(stmt, NotRun(stmt));
    }
  }

  absl::Status NotRun(const Syntax& stmt) const {
    return evaluator_.Error(stmt, "a kernel depends on this statement, which is not run",
                            stmt.form == Form::kFor ? "bind the name with -DNAME=VALUE" : "");
  }

  void Skip(const Syntax& stmt, const absl::Status& reason) {
    constants_.Forget(stmt, reason);
    if (HasKernel(stmt, false)) Fail(reason);
  }

  void ReadIf(const Syntax& stmt) {
    const absl::StatusOr<Value> condition = evaluator_.Evaluate(stmt[0]);
    if (!condition.ok()) return Skip(stmt, condition.status());
    const std::optional<bool> known = script::TruthOf(*condition);
    if (!known) return Skip(stmt, script::Mismatch(*condition, "a constant"));
    if (const Syntax& taken = stmt[*known ? 1 : 2]) ReadStatement(taken);
  }

  // Records a call's arguments. A factory that the file calls just once is read with them.
  void NoteCall(const Syntax& call) {
    if (is_nested_ || call.form != Form::kCall || call[0].form != Form::kName) return;
    const Value* callee = evaluator_.names().Find(call[0].word);
    if (callee == nullptr || !callee->As<script::Closure>()) return;
    const Syntax* definition = callee->As<script::Closure>()->definition;
    calls_[definition].push_back(evaluator_.EvaluateArguments(call));
  }

  void ReadFactory(const Factory& factory) {
    const Names::Inner scope(evaluator_.names(), factory.scope);
    const auto& calls = calls_[factory.definition];
    constants_.BindParameters(*factory.definition,
                              calls.size() == 1 && calls[0].ok() ? &*calls[0] : nullptr);
    is_nested_ = true;
    path_ = factory.path;
    ReadStatement((*factory.definition)[2]);
  }

  void ReadClass(const Syntax& definition) {
    const Syntax& body = definition[1];
    const bool is_module = FindDecorator(definition, "ir_module") != nullptr;
    if (body.form == Form::kInvalid) {
      if (is_module) Fail(evaluator_.Error(body, body.word));
      return;
    }
    if (is_module && module_.name.empty()) module_.name = definition.word;
    const std::string outer_path = std::exchange(path_, absl::StrCat(path_, definition.word, "."));
    const bool was_nested = std::exchange(is_nested_, is_nested_ || !is_module);
    Value members;
    {
      const Names::Inner scope(evaluator_.names());
      members = {script::Class{evaluator_.names().Capture()}};
      evaluator_.names().Bind(definition.word, members);
      for (const Syntax& stmt : body.parts) {
        if (is_module && IsKernel(stmt)) DeclareKernel(stmt);
      }
      const bool was_in_class = std::exchange(is_in_class_, true);
      ReadStatement(body);
      is_in_class_ = was_in_class;
    }
    evaluator_.names().Bind(definition.word, members);
    path_ = outer_path;
    is_nested_ = was_nested;
  }

  // Names and binds a kernel. If its name is taken, the enclosing classes and functions qualify it.
  script::Callee DeclareKernel(const Syntax& definition) {
    const auto [entry, is_new] = kernel_names_.try_emplace(&definition, definition.word);
    std::string& name = entry->second;
    if (is_new) {
      const std::string path = path_ + definition.word;
      if (!is_nested_ && !paths_.insert(path).second)
        Fail(evaluator_.Error(definition, absl::StrCat("two kernels are named '", name, "'")),
             name);
      const std::string long_name = absl::StrReplaceAll(path, {{".", "_"}});
      if (names_.contains(name)) name = long_name;
      while (names_.contains(name)) name = absl::StrCat(long_name, "_", ++repeats_[long_name] + 1);
      if (path == only_function_ && !names_.contains(path)) name = path;
      names_.insert(name);
    }
    script::Callee callee = script::SignatureOf(definition, name, evaluator_);
    evaluator_.names().Bind(definition.word, {callee});
    return callee;
  }

  void ReadDefinition(const Syntax& definition) {
    const Span span = evaluator_.SpanOf(definition);
    const Syntax* decorator = FindDecorator(definition, "prim_func");
    if (decorator == nullptr && !(is_in_class_ && IsBeforeOrExpected(definition))) {
      if (FindDecorator(definition, "function") != nullptr && only_function_.empty())
        module_.notes.push_back(
            FormatDiagnostic(span, "note",
                             absl::StrCat("'", definition.word,
                                          "' is skipped: it is a Relax function, not a kernel")));
      evaluator_.names().Bind(definition.word, evaluator_.MakeClosure(definition));
      if (HasKernel(definition[2], true))
        factories_.push_back(
            {&definition, evaluator_.names().Capture(), absl::StrCat(path_, definition.word, ".")});
      return;
    }
    script::Callee callee = DeclareKernel(definition);
    if (decorator != nullptr && evaluator_.PathOf(*decorator) != "T.prim_func") {
      return Fail(evaluator_.Error(*decorator, "this prim_func is not from tvm.script.tir",
                                   "write: from tvm.script import tir as T"),
                  callee.name);
    }
    absl::StatusOr<PrimFunc> func =
        script::ReadFunction(definition, script::DialectOf(definition, imports_tirx_), evaluator_);
    if (!func.ok()) return Fail(func.status(), callee.name);
    func->name = callee.name;
    callee.result = func->result;
    evaluator_.names().Bind(definition.word, {std::move(callee)});
    module_.functions.push_back(*std::move(func));
  }

  script::Evaluator evaluator_;
  script::Constants constants_;
  std::string only_function_;
  bool imports_tirx_;

  std::string path_;  // Of the classes and functions round the present statement, each with a dot.
  bool is_nested_ = false;  // Whether `path_` has a part that is not an ir_module.
  bool is_in_class_ = false;
  std::deque<Factory> factories_;
  absl::flat_hash_map<const Syntax*, std::vector<absl::StatusOr<script::Arguments>>> calls_;
  absl::flat_hash_map<const Syntax*, std::string> kernel_names_;
  absl::flat_hash_set<std::string> names_;
  absl::flat_hash_set<std::string> paths_;
  absl::flat_hash_map<std::string, int> repeats_;
  const Syntax* first_invalid_ = nullptr;
  std::vector<Failure> failures_;
  Module module_;
};

}  // namespace

absl::StatusOr<Module> ParseScript(std::string_view text, std::string_view name,
                                   const Definitions& definitions, std::string_view only_function) {
  if (text.size() > kMaxScriptBytes) {
    return Diagnostic{
        .message = absl::StrCat("a script can have at most ", kMaxScriptBytes >> 20, " MiB"),
        .place = {std::string(name), 1, 1}}
        .ToStatus();
  }
  const auto source = script::SourceOf(name, text);
  const Syntax file = TENON_TRY(script::ParseSyntax(source));
  return ModuleReader(source, definitions, only_function).Read(file);
}

}  // namespace tenon
