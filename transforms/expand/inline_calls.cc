#include "tenon/transforms/expand/inline_calls.h"

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/container/flat_hash_map.h"
#include "absl/status/status.h"
#include "absl/strings/str_cat.h"
#include "tenon/analysis/arith/analyzer.h"
#include "tenon/ir/build.h"
#include "tenon/ir/calls.h"
#include "tenon/ir/data_type.h"
#include "tenon/ir/exits.h"
#include "tenon/ir/operation.h"
#include "tenon/ir/rewrite.h"
#include "tenon/ir/semantics/entry_checks.h"
#include "tenon/ir/visit.h"
#include "tenon/support/try.h"
#include "tenon/transforms/expand/hoist_calls.h"

namespace tenon {
namespace {

constexpr int64_t kMaxInlinedNodes = 1'000'000;
constexpr int64_t kMaxExpressionNodes = 500;

Expr ValueOf(std::span<const Stmt> stmts) {
  if (stmts.empty()) return {};
  const Stmt& first = stmts.front();
  if (const Call* exit = AsExit(first)) return exit->args.empty() ? Expr() : exit->args[0];
  if (const auto* let = first.As<LetStmt>()) {
    const Expr rest = ValueOf(stmts.subspan(1));
    return rest ? Expr(Let{let->var, let->value, rest}, first.span()) : Expr();
  }
  const auto* branch = first.As<If>();
  if (branch == nullptr) return {};
  const Expr if_true = ValueOf(StatementsOf(branch->then_body));
  const Expr if_false =
      branch->else_body ? ValueOf(StatementsOf(branch->else_body)) : ValueOf(stmts.subspan(1));
  return if_true && if_false ? IfThenElse(branch->condition, if_true, if_false).OrAt(first.span())
                             : Expr();
}

int64_t SizeOf(const Stmt& body) {
  int64_t size = 0;
  ForEachExpr(body, [&](const Expr& /*expr*/) { ++size; });
  ForEachStmt(body, [&](const Stmt& /*stmt*/) { ++size; });
  return size;
}

// A root block means something only at the top of a function.
Stmt WithoutRoot(const Stmt& body) {
  std::vector<Stmt> stmts = StatementsOf(body);
  for (Stmt& stmt : stmts) {
    const auto* root = stmt.As<Block>();
    if (root == nullptr || root->name != "root" || !root->axes.empty() || !root->matches.empty() ||
        root->init || root->predicate)
      continue;
    std::vector<Stmt> parts;
    parts.reserve(root->allocations.size() + 1);
    for (const Buffer& buffer : root->allocations)
      parts.emplace_back(Allocate{buffer}, buffer->span);
    parts.push_back(root->body);
    stmt = Seq(parts);
  }
  return Seq(stmts);
}

// Binds the arguments of one call to the callee's parameters, and inlines the body.
class CallSite {
 public:
  CallSite(const Routine& callee, Span span, const absl::flat_hash_map<Var, Buffer>& owners)
      : callee_(callee),
        span_(std::move(span)),
        owners_(owners),
        body_(WithoutRoot(callee.func.body)) {}

  absl::StatusOr<Stmt> Inline(std::span<const Expr> args, const Var& target) {
    const std::vector<Param>& params = callee_.func.params;
    for (size_t i = 0; i < args.size(); ++i)
      TENON_TRY(params[i].buffer ? BindBuffer(params[i].buffer, args[i])
                                 : BindScalar(params[i].var, args[i]));
    for (const Var& size : callee_.func.sizes) {
      if (!vars_.contains(size))
        return ErrorAt(span_,
                       absl::StrCat("this call does not determine the size '", size.name(),
                                    "' of '", callee_.func.name, "'"),
                       "pass a whole buffer, or make the size a parameter");
    }
    for (const auto& [param, arg] : whole_buffers_) TENON_TRY(CheckLayout(param, arg));
    Stmt read;
    if (callee_.result) {
      const Buffer cell({.name = callee_.func.name, .dtype = callee_.result->dtype, .span = span_});
      buffers_[callee_.result] = cell;
      before_.emplace_back(Allocate{cell}, span_);
      if (target)
        read = Stmt(LetStmt{target, CastTo(target.type(), Expr(BufferLoad{cell}, span_))}, span_);
    } else if (target) {
      return ErrorAt(span_, absl::StrCat("'", callee_.func.name, "' returns no value"));
    }
    return Seq(
        {Seq(before_), Clone(Seq({Seq(views_), Substitute(body_, {}, buffers_)}), vars_), read});
  }

 private:
  void Name(const Var& var, const Expr& value) {
    const Var fresh(var.name(), var.type(), span_);
    before_.emplace_back(LetStmt{fresh, value}, span_);
    vars_[var] = fresh;
  }

  absl::Status BindScalar(const Var& param, Expr arg) {
    if (arg.type().is_number() != param.type().is_number() ||
        (arg.type().is_vector() && arg.type() != param.type()))
      return ErrorAt(span_, absl::StrCat("'", param.name(), "' takes a ", param.type().name(),
                                         ", not a ", arg.type().name()));
    if (const Call* whole = AsCall(arg, Intrinsic::kWholeBuffer))
      arg = Expr(Call{kHandle, Intrinsic::kAddressOf, whole->args}, span_);
    if (arg.type().is_number()) arg = CastTo(param.type(), arg);
    if (arg.As<Constant>() || arg.As<Variable>()) {
      vars_[param] = arg;
    } else {
      Name(param, arg);
    }
    return absl::OkStatus();
  }

  absl::Status BindBuffer(const Buffer& param, const Expr& arg) {
    Buffer whole = AsCall(arg, Intrinsic::kWholeBuffer) ? PointeeOf(arg)->buffer : Buffer();
    // A pointer has no sizes, so if any are needed a buffer's data pointer stands for the buffer.
    const auto owner = owners_.find(Var::From(arg));

    if (owner != owners_.end() && MentionsAny(param->shape, callee_.func.sizes))
      whole = owner->second;
    if (whole && whole->dtype != param->dtype)
      return ErrorAt(span_, absl::StrCat("'", param->name, "' takes ", param->dtype.name(),
                                         ", but '", whole->name, "' holds ", whole->dtype.name()));
    if (whole && whole->shape.size() != param->shape.size())
      return ErrorAt(
          span_,
          absl::StrCat("'", param->name, "' has ", param->shape.size(), " dimension(s), but '",
                       whole->name, "' has ", whole->shape.size()),
          absl::StrCat("to see its memory in another shape, pass ", whole->name, ".data"));
    const Var offset = Var::From(param->elem_offset);
    if (absl::c_linear_search(callee_.func.sizes, offset))
      vars_.try_emplace(offset, IntConstant(offset.type(), 0));
    if (!whole) {
      BufferNode view = *param;
      view.is_view = true;
      views_.emplace_back(DeclareView{buffers_[param] = Buffer(std::move(view))}, span_);
      return BindScalar(param->data, arg);
    }
    buffers_[param] = whole;
    whole_buffers_.emplace_back(param, whole);
    const std::vector<Expr> strides = StridesOf(whole);
    for (size_t d = 0; d < param->shape.size(); ++d) {
      InferSize(param->shape[d], whole->shape[d]);
      if (!param->strides.empty()) InferSize(param->strides[d], strides[d]);
    }
    return UsesPointerOf(param) ? BindScalar(param->data, AddressOf(whole, span_))
                                : absl::OkStatus();
  }

  void InferSize(const Expr& declared, const Expr& actual) {
    const std::vector<Var> vars = VarsOf(declared);
    if (vars.size() != 1 || vars_.contains(vars[0]) ||
        !absl::c_linear_search(callee_.func.sizes, vars[0]))
      return;
    const Expr value =
        declared == vars[0] ? actual : SolveFor(vars[0], declared, CastTo(kInt64, actual));
    if (value) vars_[vars[0]] = CastTo(vars[0].type(), value);
  }

  bool UsesPointerOf(const Buffer& param) const {
    bool uses = false;
    ForEachExpr(body_, [&](const Expr& expr) {
      uses = uses || expr == param->data ||
             (PointeeOf(expr) != nullptr && PointeeOf(expr)->buffer == param);
    });
    return uses;
  }

  absl::Status CheckLayout(const Buffer& param, const Buffer& arg) {
    const bool strides_matter =
        !(param->strides.empty() && arg->strides.empty()) && UsesPointerOf(param);
    for (size_t d = 0; d < param->shape.size(); ++d) {
      TENON_TRY(Require(param->shape[d], arg->shape[d],
                        absl::StrCat("dimension ", d, " of '", arg->name, "' is not that of '",
                                     param->name, "'")));
      if (strides_matter)
        TENON_TRY(Require(StridesOf(param)[d], StridesOf(arg)[d],
                          absl::StrCat("stride ", d, " of '", arg->name, "' is not that of '",
                                       param->name, "'")));
    }
    return absl::OkStatus();
  }

  absl::Status Require(const Expr& declared, const Expr& actual, const std::string& problem) {
    const Expr holds = Eq(CastTo(kInt64, Substitute(declared, vars_)), CastTo(kInt64, actual));
    const Verdict verdict = Analyzer().Decide(holds);
    if (verdict == Verdict::kRefuted) return ErrorAt(span_, problem);
    if (verdict != Verdict::kProved) before_.emplace_back(Assert{holds, problem}, span_);
    return absl::OkStatus();
  }

  const Routine& callee_;
  Span span_;
  const absl::flat_hash_map<Var, Buffer>& owners_;
  Stmt body_;
  VarMap vars_;
  BufferMap buffers_;
  std::vector<std::pair<Buffer, Buffer>> whole_buffers_;
  std::vector<Stmt> before_;  // In the caller's terms.
  std::vector<Stmt> views_;   // In the callee's terms.
};

Expr InlinedAsExpression(const Routine& callee, const Call& call, const Span& span) {
  VarMap fresh;
  for (const Param& param : callee.func.params)
    fresh[param.var] = Var(param.name(), param.var.type(), span);
  Expr value = Clone(Stmt(Evaluate{callee.value}), fresh).As<Evaluate>()->value;
  for (size_t i = callee.func.params.size(); i-- > 0;) {
    const Var var = Var::From(fresh[callee.func.params[i].var]);
    value = Expr(Let{var, call.args[i + 1], value}, span);
  }
  return value;
}

}  // namespace

Expr AsOneExpression(const PrimFunc& func) {
  const auto is_number = [](const Param& param) { return param.var.type().is_number(); };
  if (func.result == kVoid || !absl::c_all_of(func.params, is_number) ||
      SizeOf(func.body) > kMaxExpressionNodes)
    return {};
  const Expr value = ValueOf(StatementsOf(func.body));
  return value && IsPure(value) ? value : Expr();
}

absl::StatusOr<Stmt> InlineCalls(
    const PrimFunc& func,
    absl::FunctionRef<absl::StatusOr<const Routine*>(const Call&, const Span&)> find) {
  const Stmt& body = func.body;
  absl::Status status;
  absl::flat_hash_map<std::string, const Routine*> callees;
  int64_t size = 0;
  const auto is_named = [](const Call& call) {
    return call.callee == Intrinsic::kCallFunction || call.callee == Intrinsic::kCallExtern;
  };
  ForEach<Call>(body, [&](const Call& call, const Expr& expr) {
    if (!is_named(call) || !status.ok()) return;
    const absl::StatusOr<const Routine*> callee = find(call, expr.span());
    status = callee.status();
    if (!callee.ok() || *callee == nullptr) return;
    callees[NameOf(call)] = *callee;
    if (const size_t count = (*callee)->func.params.size(); call.args.size() != count + 1)
      status =
          ErrorAt(expr.span(), absl::StrCat("'", NameOf(call), "' takes ", count, " argument(s)"));
    size += SizeOf((*callee)->func.body);
    if (size > kMaxInlinedNodes)
      status = ErrorAt(expr.span(), "with its calls inlined, this function is too large");
  });
  TENON_TRY(status);
  if (callees.empty()) return body;
  const auto is_inlined = [&](const Call& call) {
    return is_named(call) && callees.contains(NameOf(call));
  };

  const Stmt with_values = RewriteEach<Call>(body, [&](const Call& call, const Expr& expr) {
    const Routine* callee = call.callee == Intrinsic::kCallFunction && is_inlined(call)
                                ? callees[NameOf(call)]
                                : nullptr;
    return callee != nullptr && callee->value && callee->value.type() == call.type
               ? InlinedAsExpression(*callee, call, expr.span())
               : expr;
  });
  const PrimFunc hoisted = func.WithBody(HoistCalls(with_values, is_inlined));
  absl::flat_hash_map<Var, Buffer> owners;
  for (const Buffer& buffer : BuffersOf(hoisted)) {
    if (!buffer->is_view) owners[buffer->data] = buffer;
  }
  Stmt inlined = RewriteStmts(hoisted.body, [&](const Stmt& stmt) {
    const Expr made = CallMadeBy(stmt);
    if (!made || !is_inlined(*made.As<Call>())) return stmt;
    const Call& call = *made.As<Call>();
    std::vector<Expr> args(call.args.begin() + 1, call.args.end());
    // The handle of an argument stands for its whole buffer.
    for (const auto& [handle, buffer] : func.params) {
      if (buffer && handle != buffer->data)
        absl::c_replace(args, Expr(handle), WholeBuffer(buffer, made.span()));
    }
    const absl::StatusOr<Stmt> result =
        CallSite(*callees[NameOf(call)], made.span(), owners)
            .Inline(args, stmt.As<LetStmt>() ? stmt.As<LetStmt>()->var : Var());
    status.Update(result.status());
    return result.value_or(stmt);
  });
  TENON_TRY(status);
  return inlined;
}

}  // namespace tenon
