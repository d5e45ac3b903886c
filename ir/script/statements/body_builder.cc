#include "tenon/ir/script/statements/body_builder.h"

#include <ranges>
#include <variant>

#include "absl/strings/str_cat.h"
#include "tenon/ir/build.h"
#include "tenon/ir/rewrite.h"
#include "tenon/ir/script/python/syntax.h"
#include "tenon/ir/script/values/buffers.h"
#include "tenon/ir/script/values/names.h"
#include "tenon/ir/threads.h"
#include "tenon/ir/visit.h"
#include "tenon/support/try.h"

namespace tenon::script {
namespace {

absl::Status TooDeep(const Span& span) {
  return ErrorAt(span, absl::StrCat("this is nested more than ", kMaxNesting, " deep"));
}

}  // namespace

absl::StatusOr<Stmt> BodyBuilder::InSuite(Header* header, absl::FunctionRef<absl::Status()> read) {
  Suite suite{.header = header};
  Suite* const outer = std::exchange(suite_, &suite);
  const int outer_nesting = nesting_++;
  const Names::Inner names(evaluator_.names());
  const absl::Status status = read();
  nesting_ = outer_nesting;
  suite_ = outer;
  TENON_TRY(status);
  for (const auto& [start, wrapper] : std::views::reverse(suite.wrappers)) {
    Stmt body = Seq({suite.stmts.begin() + start, suite.stmts.end()});
    suite.stmts.resize(start);
    suite.stmts.push_back(MapChildren(wrapper, [&](const Stmt& /*placeholder*/) { return body; }));
  }
  return Seq(suite.stmts);
}

absl::Status BodyBuilder::Emit(Stmt stmt) {
  suite_->stmts.push_back(std::move(stmt));
  return absl::OkStatus();
}

absl::Status BodyBuilder::Wrap(Stmt wrapper) {
  // A loop and the suite that is its body are one level.
  const bool is_whole_suite = nesting_ > 1 && suite_->stmts.empty() && suite_->wrappers.empty();
  if (!is_whole_suite && nesting_++ >= kMaxNesting) return TooDeep(wrapper.span());
  suite_->wrappers.emplace_back(suite_->stmts.size(), std::move(wrapper));
  return absl::OkStatus();
}

absl::StatusOr<Var> BodyBuilder::OpenLoop(const std::string& name, const Range& range, For loop,
                                          const Span& span) {
  Var var = loop.var = DefineVar(name, range.min.type(), span);
  loop.min = range.min;
  loop.extent = range.extent;
  scope_.ranges[var] = range;
  TENON_TRY(Wrap(std::move(loop), span));
  return var;
}

absl::Status BodyBuilder::EmitLet(const std::string& name, const Expr& value, const Span& span) {
  if (value.type() == kVoid)
    return ErrorAt(span, absl::StrCat("there is no value to give '", name, "'"),
                   "a function's result needs a type, as in `def f() -> T.int32`");
  const Var var = DefineVar(name, value.type(), span);
  if (suite_->header != nullptr) suite_->header->NoteLet(var, value);
  return Emit(LetStmt{var, value}, span);
}

absl::Status BodyBuilder::Store(const Value& place, const Value& value, const Value& mask) {
  const Expr load = TENON_TRY(ToExpr(place));
  if (!load.As<BufferLoad>() && !load.As<FlatLoad>())
    return Mismatch(place, "an element of a buffer");
  const bool is_atomic = value.As<Expr>() && MatchAtomic(*value.As<Expr>());
  const Expr stored = TENON_TRY(is_atomic ? ToExprOf(load.type(), BindLoads("old", value))
                                          : ToExprOf(load.type(), value));
  const Expr lanes = TENON_TRY(ToMask(mask, load.type().lanes));
  if (const auto* element = load.As<BufferLoad>())
    return Emit(BufferStore{element->buffer, element->indices, stored, lanes}, place.span);
  const auto& flat = *load.As<FlatLoad>();
  const Expr active = lanes.As<Broadcast>() ? lanes.As<Broadcast>()->value : lanes;
  if (active && active.type().is_vector())
    return ErrorAt(mask.span, "T.store cannot mask single lanes", "use A.vstore with a predicate");
  return Emit(
      Guarded(active, Stmt(FlatStore{flat.element, flat.data, flat.index, stored}, place.span)));
}

void BodyBuilder::Name(const std::string& name, Value value) {
  if (const auto* buffer = value.As<Buffer>(); buffer != nullptr && !(*buffer)->is_view) {
    evaluator_.SetPointee((*buffer)->data, {(*buffer)->dtype, *buffer});
    if (nesting_ == 1) DefineSizes(**buffer, scope_);
  }
  evaluator_.names().Bind(name, std::move(value));
}

Var BodyBuilder::DefineVar(const std::string& name, DataType type, const Span& span) {
  Var var(name, type, span);
  scope_.defined.insert(var);
  Name(name, {var, span});
  return var;
}

Var BodyBuilder::DeclareVar(const std::string& name, const VarDeclaration& declared,
                            const Span& span) {
  const auto quoted = evaluator_.kernel()->sizes.extract(name);
  Var var = quoted && quoted.mapped().type() == declared.type ? quoted.mapped()
                                                              : Var(name, declared.type, span);
  if (declared.pointee.is_number()) evaluator_.SetPointee(var, {declared.pointee});
  Name(name, {var, span});
  return var;
}

Buffer BodyBuilder::DeclareBuffer(const std::string& name, BufferNode node) {
  node.name = name;
  if (!node.is_view) node.data = Var();
  Buffer buffer(std::move(node));
  Name(name, {buffer, buffer->span});
  return buffer;
}

Value BodyBuilder::BindLoads(const std::string& name, Value value) {
  if (auto* items = std::get_if<Tuple>(&value.held)) {
    for (Value& item : *items) item = BindLoads(name, std::move(item));
  } else if (!value.As<Expr>() && !value.As<Selection>()) {
    return value;
  } else if (const absl::StatusOr<Expr> expr = ToNumber(value); expr.ok() && !IsPure(*expr)) {
    const Var var(name, expr->type(), value.span);
    suite_->stmts.emplace_back(LetStmt{var, *expr}, value.span);
    value.held = var;
  }
  return value;
}

Stmt BodyBuilder::WithLetsItUses(const Stmt& init) const {
  std::vector<Stmt> lets = suite_->stmts;
  std::erase_if(lets, [](const Stmt& stmt) { return !stmt.As<LetStmt>(); });
  const Stmt with_lets = WithNeededDefinitions(lets, init);
  return with_lets == init ? init : Clone(with_lets);
}

}  // namespace tenon::script
