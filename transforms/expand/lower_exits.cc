#include "tenon/transforms/expand/lower_exits.h"

#include <array>
#include <cstddef>
#include <iterator>
#include <span>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/cleanup/cleanup.h"
#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/strings/str_cat.h"
#include "tenon/ir/build.h"
#include "tenon/ir/data_type.h"
#include "tenon/ir/exits.h"
#include "tenon/ir/operation.h"
#include "tenon/ir/rewrite.h"
#include "tenon/ir/span.h"
#include "tenon/ir/visit.h"
#include "tenon/support/try.h"

namespace tenon {
namespace {

// Each statement that may exit nests the rest one level deeper, and passes recurse on the stack.
constexpr int kMaxDepth = 400;

constexpr Intrinsic kKinds[] = {Intrinsic::kReturn, Intrinsic::kBreak, Intrinsic::kContinue};

bool HasExit(const Stmt& stmt) {
  return Contains<Evaluate>(
      stmt, [](const Evaluate& /*node*/, const Stmt& part) { return AsExit(part) != nullptr; });
}

bool MayLeave(const Stmt& stmt) {
  return absl::c_any_of(kKinds, [&](Intrinsic kind) { return MayExit(kind, stmt); });
}

class ExitLowerer {
 public:
  explicit ExitLowerer(Buffer result) : result_(std::move(result)) {}

  // Runs `lower` with a new flag for exits of that kind. A flag that nothing reads is removed.
  absl::StatusOr<Stmt> WithFlag(Intrinsic kind, const Span& span,
                                absl::FunctionRef<absl::StatusOr<Stmt>()> lower) {
    const Buffer cell({.name = kind == Intrinsic::kReturn  ? "returned"
                               : kind == Intrinsic::kBreak ? "stopped"
                                                           : "skipped",
                       .dtype = kBool,
                       .span = span});
    const Flag outer = std::exchange(FlagOf(kind), {cell});
    const Stmt body = TENON_TRY(lower());
    if (std::exchange(FlagOf(kind), outer).is_read)
      return Seq({Stmt(Allocate{cell}, span), StoreTo(cell, {}, BoolConstant(false), span), body});
    return RewriteEach<BufferStore>(body, [&](const BufferStore& store, const Stmt& stmt) {
      return store.buffer == cell ? Seq({}) : stmt;
    });
  }

  // `is_last` says whether the function ends after `stmt`.
  absl::StatusOr<Stmt> Lower(const Stmt& stmt, bool is_last) {
    if (!HasExit(stmt)) return stmt;
    if (++depth_ > kMaxDepth) return ErrorAt(stmt.span(), "there are too many exits in a row here");
    const absl::Cleanup leave = [&] { --depth_; };
    if (const Call* exit = AsExit(stmt)) {
      Stmt raise(BufferStore{FlagOf(exit->callee).cell, {}, BoolConstant(true)}, stmt.span());
      if (exit->args.empty()) return raise;
      return Seq({result_ ? Stmt(BufferStore{result_, {}, exit->args[0]}, stmt.span())
                          : Stmt(Evaluate{exit->args[0]}, stmt.span()),
                  raise});
    }
    if (stmt.As<Sequence>()) return LowerSequence(StatementsOf(stmt), is_last);
    if (stmt.As<For>() || stmt.As<While>()) return LowerLoop(stmt, is_last);
    const auto* block = stmt.As<Block>();
    if (block != nullptr && block->init && MayLeave(block->init))
      return ErrorAt(stmt.span(), "a T.init cannot be left early");
    absl::Status status;
    Stmt lowered = MapChildren(stmt, [&](const Stmt& child) {
      const absl::StatusOr<Stmt> result = Lower(child, is_last);
      status.Update(result.status());
      return result.value_or(child);
    });
    TENON_TRY(status);
    if (block == nullptr || block->init ||
        (!MayExit(Intrinsic::kBreak, stmt) && !MayExit(Intrinsic::kReturn, stmt)))
      return lowered;
    // The flag makes the block's iterations depend on each other, so its axes become opaque.
    return Edit<Block>(lowered, [](Block& copy) {
      for (BlockAxis& axis : copy.axes) axis.kind = AxisKind::kOpaque;
    });
  }

 private:
  struct Flag {
    Buffer cell;
    bool is_read = false;
  };

  Flag& FlagOf(Intrinsic kind) { return flags_[absl::c_find(kKinds, kind) - std::begin(kKinds)]; }

  // The condition that `stmt` has taken no exit of these kinds. Null if it contains none.
  Expr GoesOnAfter(const Stmt& stmt, std::span<const Intrinsic> kinds) {
    Expr goes_on;
    for (const Intrinsic kind : kinds) {
      if (!MayExit(kind, stmt)) continue;
      FlagOf(kind).is_read = true;
      goes_on = And(goes_on, Negated(Expr(BufferLoad{FlagOf(kind).cell}, stmt.span())));
    }
    return goes_on;
  }

  absl::StatusOr<Stmt> LowerSequence(std::vector<Stmt> stmts, bool is_last) {
    for (size_t i = 0; i < stmts.size(); ++i) {
      Stmt stmt = stmts[i];
      if (!MayLeave(stmt) || i + 1 == stmts.size()) {
        stmts[i] = TENON_TRY(Lower(stmt, is_last && i + 1 == stmts.size()));
        continue;
      }
      Stmt rest = AlwaysExits(stmt) ? Seq({}) : Seq({stmts.begin() + i + 1, stmts.end()});
      if (const auto* branch = stmt.As<If>();
          branch != nullptr && !IsNothing(rest) &&
          (AlwaysExits(branch->then_body) || AlwaysExits(branch->else_body))) {
        stmt = Edit<If>(stmt, [&](If& copy) {
          Stmt& other = AlwaysExits(copy.then_body) ? copy.else_body : copy.then_body;
          other = Seq({other, std::exchange(rest, Seq({}))});
        });
      }
      stmts.resize(i);
      stmts.push_back(TENON_TRY(Lower(stmt, is_last && IsNothing(rest))));
      if (!IsNothing(rest))
        stmts.push_back(Guarded(GoesOnAfter(stmt, kKinds), TENON_TRY(Lower(rest, is_last))));
      break;
    }
    return Seq(stmts);
  }

  absl::StatusOr<Stmt> LowerLoop(const Stmt& stmt, bool is_last) {
    const Span& span = stmt.span();
    const auto* loop = stmt.As<For>();
    const Stmt& body = loop != nullptr ? loop->body : stmt.As<While>()->body;
    const bool breaks = MayExit(Intrinsic::kBreak, body);
    const bool ends_thread =
        loop != nullptr && loop->kind == LoopKind::kThreadBound && is_last && !result_;
    const auto lower_body = [&] {
      return WithFlag(Intrinsic::kContinue, span, [&] { return Lower(body, ends_thread); });
    };
    if (loop != nullptr && !breaks && (ends_thread || !MayExit(Intrinsic::kReturn, body))) {
      const Stmt lowered = TENON_TRY(WithFlag(Intrinsic::kReturn, span, lower_body));
      return Edit<For>(stmt, [&](For& copy) { copy.body = lowered; });
    }
    if (loop != nullptr && loop->kind != LoopKind::kSerial && loop->kind != LoopKind::kUnrolled) {
      return ErrorAt(span,
                     absl::StrCat("'", breaks ? "break" : "return",
                                  "' cannot leave a loop whose iterations run at once"),
                     "use 'continue', or a serial loop");
    }
    return WithFlag(Intrinsic::kBreak, span, [&]() -> absl::StatusOr<Stmt> {
      const Stmt lowered = TENON_TRY(lower_body());
      const Expr goes_on = GoesOnAfter(body, std::span(kKinds).first(2));
      if (loop == nullptr)
        return Stmt(While{And(goes_on, stmt.As<While>()->condition), lowered}, span);
      // A block's reduction needs its loops.
      if (Contains<Block>(body))
        return Edit<For>(stmt, [&](For& copy) { copy.body = Guarded(goes_on, lowered); });
      return AsWhile(*loop, goes_on, lowered, span);
    });
  }

  // `body` goes in a For of one iteration, since arithmetic on a loop's variable must never wrap.
  static Stmt AsWhile(const For& loop, const Expr& goes_on, const Stmt& body, const Span& span) {
    const DataType type = loop.var.type();
    const Buffer next({.name = "next", .dtype = kInt64, .span = span});
    const Expr load(BufferLoad{next}, span);
    const Var end("end", kInt64, span);
    const Var now(loop.var.name(), kInt64, span);
    const Stmt once(For{loop.var, CastTo(type, now), IntConstant(type, 1), body}, span);
    const Stmt step = Seq({Stmt(LetStmt{now, load}, span), StoreTo(next, {}, now + 1, span), once});
    return Seq({Stmt(Allocate{next}, span), StoreTo(next, {}, CastTo(kInt64, loop.min), span),
                Stmt(LetStmt{end, load + CastTo(kInt64, loop.extent)}, span),
                Stmt(While{And(goes_on, Lt(load, end)), step}, span)});
  }

  Buffer result_;
  std::array<Flag, std::size(kKinds)> flags_;
  int depth_ = 0;
};

}  // namespace

absl::StatusOr<Stmt> LowerExits(const Stmt& body, const Buffer& result) {
  ExitLowerer lowerer(result);
  Stmt lowered = TENON_TRY(
      lowerer.WithFlag(Intrinsic::kReturn, body.span(), [&] { return lowerer.Lower(body, true); }));
  if (!result || AlwaysExits(body)) return lowered;
  return Seq({StoreTo(result, {}, CastTo(result->dtype, Index(0)), result->span), lowered});
}

}  // namespace tenon
