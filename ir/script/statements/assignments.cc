#include "tenon/ir/script/statements/assignments.h"

#include <utility>

#include "absl/algorithm/container.h"
#include "absl/functional/function_ref.h"
#include "absl/strings/str_cat.h"
#include "tenon/ir/build.h"
#include "tenon/ir/expr.h"
#include "tenon/ir/script/statements/dialect.h"
#include "tenon/ir/script/values/buffers.h"
#include "tenon/ir/script/values/names.h"
#include "tenon/ir/script/values/operators.h"
#include "tenon/ir/span.h"
#include "tenon/ir/visit.h"
#include "tenon/support/try.h"

namespace tenon::script {
namespace {

bool UsesName(const Syntax& syntax, const std::string& name) {
  return (syntax.form == Form::kName && syntax.word == name) ||
         absl::c_any_of(syntax.parts, [&](const Syntax& part) { return UsesName(part, name); });
}

void ForEachTarget(const Syntax& stmt,
                   absl::FunctionRef<void(const Syntax& name, const Syntax& assignment)> visit) {
  if (stmt.form == Form::kAssign) {
    if (stmt[0].form == Form::kName && stmt[2]) visit(stmt[0], stmt);
    for (const Syntax& part : stmt[0].parts) {
      if (stmt[0].form == Form::kTuple && part.form == Form::kName) visit(part, stmt);
    }
  } else if (stmt.form >= Form::kSuite && stmt.form != Form::kFunction) {
    for (const Syntax& part : stmt.parts) ForEachTarget(part, visit);
  }
}

// Such as `A[0:4, 0:8]`, which no vector can hold.
bool IsTile(const Value& value) {
  const auto* part = value.As<Selection>();
  return part != nullptr && !part->subscripts.empty() &&
         std::any_of(part->subscripts.begin(), part->subscripts.end() - 1,
                     [](const Subscript& subscript) {
                       return subscript.is_slice && !IsInt(subscript.range.extent, 1);
                     });
}

}  // namespace

absl::StatusOr<VarDeclaration> ToDeclaration(const Value& annotation) {
  if (const auto* declared = annotation.As<VarDeclaration>()) return *declared;
  return VarDeclaration{TENON_TRY(ToDataType(annotation))};
}

void Assignments::Survey(const Syntax& body) {
  if (!LetsScalarsChange(builder_.dialect()) || !surveyed_.insert(&body).second) return;
  ForEachPart(body, [&](const Syntax& part) {
    if (part.form == Form::kFunction) local_macros_[part.word] = &part;
  });
  for (const Syntax* name : ChangedIn(body)) targets_[name->word].insert(name->text.data());
}

const std::vector<const Syntax*>& Assignments::ChangedIn(const Syntax& body) {
  // A macro that calls itself finds its own entry, still empty.
  const auto [entry, is_new] = changed_.try_emplace(&body);
  if (!is_new || depth_ >= kMaxNesting) return entry->second;
  std::vector<const Syntax*> names;
  const auto add_targets = [&](const Syntax& suite) {
    ForEachTarget(
        suite, [&](const Syntax& name, const Syntax& /*assignment*/) { names.push_back(&name); });
  };
  add_targets(body);
  ++depth_;
  ForEachPart(body, [&](const Syntax& part) {
    if (part.form == Form::kFunction) add_targets(part[2]);
    const Syntax* macro = part.form == Form::kCall ? MacroNamed(part[0]) : nullptr;
    for (size_t i = 1; macro != nullptr && i < part.parts.size(); ++i) {
      const bool is_keyword = part[i].form == Form::kKeyword;
      const Syntax& argument = is_keyword ? part[i][0] : part[i];
      if (argument.form != Form::kName || (!is_keyword && i > (*macro)[1].parts.size())) continue;
      const std::string& parameter = is_keyword ? part[i].word : (*macro)[1][i - 1][0].word;
      if (absl::c_any_of(ChangedIn((*macro)[2]),
                         [&](const Syntax* name) { return name->word == parameter; }))
        names.push_back(&argument);
    }
  });
  --depth_;
  return entry->second = std::move(names);
}

const Syntax* Assignments::MacroNamed(const Syntax& name) {
  if (name.form != Form::kName) return nullptr;
  if (const auto local = local_macros_.find(name.word); local != local_macros_.end())
    return local->second;
  const Value* value = evaluator_.names().Find(name.word);
  const Closure* closure = value != nullptr ? value->As<Closure>() : nullptr;
  return closure != nullptr && closure->is_macro ? closure->definition : nullptr;
}

bool Assignments::IsAssignedBetween(const std::string& name, const char* after,
                                    const char* before) const {
  const auto places = targets_.find(name);
  if (places == targets_.end()) return false;
  const auto next = places->second.upper_bound(after);
  return next != places->second.end() && *next < before;
}

bool Assignments::IsCell(const std::string& name) {
  const Value* value =
      LetsScalarsChange(builder_.dialect()) ? evaluator_.names().Find(name) : nullptr;
  return value != nullptr &&
         (IsOneElement(*value) || (value->As<Selection>() && value->As<Selection>()->is_variable));
}

absl::Status Assignments::CannotChange(const Syntax& name) const {
  return evaluator_.Error(
      name, absl::StrCat("'", name.word, "' cannot change"),
      LetsScalarsChange(builder_.dialect())
          ? "copy it to a variable of your own first, without T.let"
          : "accumulate in a buffer, such as T.alloc_buffer((), \"float32\"), or import tirx as T");
}

absl::Status Assignments::CheckProgress(const Syntax& loop) {
  absl::Status status;
  ForEachTarget(loop[1], [&](const Syntax& name, const Syntax& assignment) {
    if (status.ok() && !IsCell(name.word) && UsesName(assignment[2], name.word) &&
        UsesName(loop[0], name.word))
      status = CannotChange(name);
  });
  return status;
}

absl::StatusOr<Assignments::Annotation> Assignments::ReadAnnotation(const Syntax& annotation) {
  if (!annotation) return Annotation();
  const bool has_brackets = annotation.form == Form::kSubscript;
  const bool is_let = evaluator_.PathOf(has_brackets ? annotation[0] : annotation) == "T.let";
  if (is_let && !has_brackets) return Annotation{std::nullopt, true};
  const Value type = TENON_TRY(evaluator_.Evaluate(is_let ? annotation[1] : annotation));
  if (type.As<BufferDeclaration>()) return Annotation();
  return Annotation{TENON_TRY(ToDeclaration(type)), is_let};
}

absl::Status Assignments::Assign(const Syntax& stmt, Value value, const char* scope_end) {
  const Syntax& target = stmt[0];
  Names& names = evaluator_.names();
  if (const Value* old = target.form == Form::kName ? names.Find(target.word) : nullptr;
      old != nullptr && IsOneElement(*old) && !IsCell(target.word) && ToNumber(value).ok() &&
      !value.As<Buffer>())
    return evaluator_.Error(target, absl::StrCat("'", target.word, "' is a buffer"),
                            absl::StrCat("store to ", target.word, "[0], or import tirx as T"));
  if (target.form == Form::kName && !names.IsBoundInInnermostScope(target.word) &&
      !IsCell(target.word)) {
    if (stmt.word != "=") return CannotChange(target);
    // `s = s + x` in a loop makes a new `s` each time. Reading the old one after it is a mistake.
    if (builder_.IsLoopBody() && UsesName(stmt[2], target.word))
      names.Invalidate(target.word, CannotChange(target));
  }
  const Annotation annotation = TENON_TRY(ReadAnnotation(stmt[1]));
  if (!stmt[2] && (target.form != Form::kName || !annotation.declared))
    return evaluator_.Error(stmt, "this needs a value");
  // As in `A[0], A[1] = A[1], A[0]`, all is read before anything is written.
  const auto is_written = [&](const Syntax& part) {
    return part.form != Form::kName || IsCell(part.word);
  };
  if (target.form == Form::kTuple && absl::c_any_of(target.parts, is_written))
    value = builder_.BindLoads("item", std::move(value));
  return Unpack(target, value, [&](const Syntax& leaf, const Value& part) -> absl::Status {
    if (leaf.form == Form::kSubscript ||
        (leaf.form == Form::kName && !stmt[1] && IsCell(leaf.word) &&
         (part.As<Literal>() || part.As<Expr>() || part.As<Selection>() || IsOneElement(part))))
      return Store(TENON_TRY(evaluator_.Evaluate(leaf)), part);
    if (leaf.form != Form::kName) return evaluator_.Error(leaf, "cannot assign to this");
    return AssignName(leaf, part, annotation, scope_end);
  });
}

absl::Status Assignments::AssignName(const Syntax& name, const Value& value,
                                     const Annotation& annotation, const char* scope_end) {
  const Span span = evaluator_.SpanOf(name);
  const bool changes =
      !annotation.is_let && IsAssignedBetween(name.word, &name.text.front(), scope_end);
  if (const std::optional<VarDeclaration>& declared = annotation.declared;
      declared && !value.As<VarDeclaration>()) {
    if (changes && declared->type.is_number()) return DefineCell(name, declared->type, value);
    if (value.is_none()) return DefineObject(name, {*declared, span});
    TENON_TRY(builder_.EmitLet(name.word, TENON_TRY(ToExprOf(declared->type, value)), span));
    if (declared->pointee.is_number())
      evaluator_.SetPointee(evaluator_.names().Find(name.word)->AsVar(), {declared->pointee});
    return absl::OkStatus();
  }
  if (const auto* declared = value.As<VarDeclaration>();
      declared != nullptr && declared->can_change)
    return DefineCell(name, declared->type, {});
  if (IsTile(value))
    return DefineObject(name,
                        {BufferDeclaration{Buffer(ViewOf(*value.As<Selection>(), span))}, span});
  if (!value.As<Selection>() && !value.As<Expr>() && !(changes && value.As<Literal>()))
    return DefineObject(name, value);
  const Expr expr = TENON_TRY(ToExpr(value));
  if (!expr.type().is_number() && IsPure(expr)) return DefineObject(name, value);
  if (!changes || !expr.type().is_number()) return builder_.EmitLet(name.word, expr, span);
  if (builder_.dialect() == Dialect::kPython) inferred_cells_.insert(span.begin);
  const auto wider = wider_types_.find(span.begin);
  const DataType type = expr.type();
  return DefineCell(name,
                    wider != wider_types_.end()
                        ? Promote(wider->second, type.element()).with_lanes(type.lanes)
                        : type,
                    value);
}

absl::Status Assignments::Store(const Value& place, const Value& value) {
  const auto* cell = place.As<Selection>();
  if (cell != nullptr && cell->is_variable && inferred_cells_.contains(cell->buffer->span.begin)) {
    const DataType held = cell->buffer->dtype.element();
    const DataType needed = Promote(held, TENON_TRY(ToNumber(value)).type().element());
    if (needed != held) {
      DataType& wider = wider_types_.try_emplace(cell->buffer->span.begin, needed).first->second;
      wider = Promote(wider, needed);
    }
  }
  return builder_.Store(place, value);
}

absl::Status Assignments::DefineObject(const Syntax& name, const Value& value) {
  const Span span = evaluator_.SpanOf(name);
  if (const auto* declared = value.As<VarDeclaration>()) {
    if (declared->type == kVoid) return ErrorAt(span, "a variable needs a type");
    builder_.DeclareVar(name.word, *declared, span);
  } else if (const auto* described = value.As<BufferDeclaration>()) {
    const Buffer buffer = builder_.DeclareBuffer(name.word, *described->unnamed);
    if (buffer->is_view) return builder_.Emit(DeclareView{buffer}, span);
    builder_.unrealized().insert(buffer);
  } else {
    builder_.Name(name.word, builder_.BindLoads(name.word, value));
  }
  return absl::OkStatus();
}

absl::Status Assignments::DefineCell(const Syntax& name, DataType type, const Value& value) {
  const Span span = evaluator_.SpanOf(name);
  const Buffer cell({.name = name.word, .dtype = type, .span = span});
  const Value place{Selection{cell, {}, true}, span};
  TENON_TRY(builder_.Emit(Allocate{cell}, span));
  if (!value.is_none()) TENON_TRY(builder_.Store(place, value));
  builder_.Name(name.word, place);
  return absl::OkStatus();
}

}  // namespace tenon::script
