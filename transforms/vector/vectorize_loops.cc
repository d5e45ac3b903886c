#include "tenon/transforms/vector/vectorize_loops.h"

#include <cstdint>
#include <optional>
#include <ranges>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/container/flat_hash_set.h"
#include "absl/functional/overload.h"
#include "tenon/analysis/arith/affine_form.h"
#include "tenon/analysis/arith/analyzer.h"
#include "tenon/analysis/reductions/reduction.h"
#include "tenon/ir/build.h"
#include "tenon/ir/data_type.h"
#include "tenon/ir/effects.h"
#include "tenon/ir/expr.h"
#include "tenon/ir/operation.h"
#include "tenon/ir/rewrite.h"
#include "tenon/ir/span.h"
#include "tenon/ir/stmt.h"
#include "tenon/ir/visit.h"
#include "tenon/transforms/vector/lanes.h"
#include "tenon/transforms/vector/safe_loads.h"

namespace tenon {
namespace {

// A larger mask is put in a let, so that each load under it does not repeat its tests.
constexpr int kMaxMaskNodes = 100;

// A longer loop runs in strips, which adds a loop but keeps the code small.
constexpr int kMaxDirectLanes = 256;
constexpr int kStripLanes = 16;

Expr CombineLanes(BinaryOp op, const Expr& vector, std::vector<Stmt>& lets) {
  const int lanes = vector.type().lanes;
  if (lanes == 1) return vector;
  const Var whole("lanes", vector.type());
  lets.emplace_back(LetStmt{whole, vector}, vector.span());
  const auto slice = [&](int first, int count) {
    return PickLanes({whole}, count, [&](int lane) { return first + lane; });
  };
  const int half = lanes / 2;
  Expr even = CombineLanes(op, Fold(op, slice(0, half), slice(half, half)), lets);
  return lanes % 2 == 0 ? even : Fold(op, even, slice(lanes - 1, 1));
}

Expr AnyLane(const Expr& mask) {
  std::vector<Stmt> lets;
  Expr any = CombineLanes(BinaryOp::kOr, mask, lets);
  for (const Stmt& let : std::views::reverse(lets))
    any = Expr(Let{let.As<LetStmt>()->var, let.As<LetStmt>()->value, any});
  return any;
}

using Loads = absl::flat_hash_set<Expr>;

// Rewrites a loop's body for all lanes at once. An expression that is the same
// in every lane stays scalar.
class Vectorizer : public Rewriter {
 public:
  Vectorizer(const Var& var, const Expr& first, int lanes, bool strict_fp, const Loads& safe)
      : Rewriter({{var, Expr(Ramp{first, IntConstant(var.type(), 1), lanes})}}),
        var_(var),
        first_(first),
        lanes_(lanes),
        strict_fp_(strict_fp),
        safe_(safe) {}

  bool failed() const { return failed_; }

  Expr Rewrite(const Expr& expr) override {
    if (expr.type().is_vector()) return Fail(expr);
    const Span& span = expr.span();
    return expr.Match(absl::Overload{
        [&](const Variable&) { return RewriteChildren(expr); },
        [&](const Constant&) { return expr; },
        [&](const Cast& e) {
          const Expr value = Rewrite(e.value);
          return Expr(Cast{e.type.with_lanes(value.type().lanes), value}, span);
        },
        [&](const Not& e) { return Expr(Not{Rewrite(e.value)}, span); },
        [&](const Binary& e) {
          const Expr a = Rewrite(e.a);
          // A test that is the same in every lane stays scalar, and so still stops early.
          if (IsLogical(e.op) && !a.type().is_vector() &&
              !Contains<Binary>(e.b, [](const Binary& inner) { return IsLogical(inner.op); })) {
            if (const Expr b = Rewrite(e.b); !b.type().is_vector())
              return Expr(Binary{e.op, a, b}, span);
          }
          const Expr b = IsLogical(e.op)
                             ? RewriteMasked(e.op == BinaryOp::kAnd ? a : Negated(a), e.b)
                             : Rewrite(e.b);
          const std::vector<Expr> both = WithEqualLanes({a, b});
          return Expr(Binary{e.op, both[0], both[1]}, span);
        },
        [&](const Select& e) {
          const std::vector<Expr> all =
              WithEqualLanes(RewriteAll({e.condition, e.if_true, e.if_false}));
          return Expr(Select{all[0], all[1], all[2]}, span);
        },
        [&](const Let& e) {
          const Expr value = Rewrite(e.value);
          const Var var = Widen(e.var, value);
          return Expr(Let{var, value, Rewrite(e.body)}, span);
        },
        [&](const Call& e) { return RewriteCall(e, expr); },
        [&](const BufferLoad& e) {
          if (e.mask) return Fail(expr);
          if (safe_.contains(expr))
            return Expr(BufferLoad{e.buffer, {Rewrite(e.indices[0])}}, span);
          // An invariant load is masked too, since it may be out of bounds when no lane is on.
          const Expr index = BroadcastTo(mask_ ? lanes_ : 1, Rewrite(e.indices[0]));
          return Expr(BufferLoad{e.buffer, {index}, mask_}, span);
        },
        [&](const auto&) { return Fail(expr); },
    });
  }

  Stmt Rewrite(const Stmt& stmt) override {
    if (stmt.As<Sequence>()) return RewriteChildren(stmt);
    if (const auto* store = stmt.As<BufferStore>()) return RewriteStore(*store, stmt);
    if (const auto* branch = stmt.As<If>()) return RewriteBranch(*branch, stmt);
    if (const auto* loop = stmt.As<While>()) return RewriteWhile(*loop, stmt);
    if (const auto* check = stmt.As<Assert>()) return RewriteCheck(*check, stmt);
    if (const auto* let = stmt.As<LetStmt>()) {
      const Expr value = Rewrite(let->value);
      return Stmt(LetStmt{Widen(let->var, value), value}, stmt.span());
    }
    const auto* loop = stmt.As<For>();
    if (loop == nullptr || Rewrite(loop->min + loop->extent).type().is_vector()) return Fail(stmt);
    return RewriteChildren(stmt);
  }

 private:
  template <class Handle>
  Handle Fail(const Handle& unchanged) {
    failed_ = true;
    return unchanged;
  }

  Var Widen(const Var& var, const Expr& value) {
    Var wide(var.name(), value.type(), var.span());
    Replace(var, wide);
    return wide;
  }

  std::vector<Expr> WithEqualLanes(std::vector<Expr> operands) {
    if (absl::c_none_of(operands, [](const Expr& e) { return e.type().is_vector(); }))
      return operands;
    for (Expr& operand : operands) {
      if (!operand.type().is_vector()) operand = BroadcastTo(lanes_, operand);
    }
    return operands;
  }

  template <class Handle>
  Handle RewriteMasked(const Expr& condition, const Handle& body) {
    const Expr outer = std::exchange(mask_, And(mask_, BroadcastTo(lanes_, condition)));
    Handle rewritten = Rewrite(body);
    mask_ = outer;
    return rewritten;
  }

  Expr RewriteCall(const Call& call, const Expr& expr) {
    if (call.callee == Intrinsic::kLikely) return Rewrite(call.args[0]);
    if (call.callee == Intrinsic::kIfThenElse && mask_ && CountNodes(mask_) > kMaxMaskNodes) {
      // In a long chain of choices, each load would otherwise repeat all the tests before it.
      const Var named("mask", mask_.type());
      const Expr mask = std::exchange(mask_, named);
      const Expr choice = RewriteCall(call, expr);
      mask_ = mask;
      return Expr(Let{named, mask, choice}, expr.span());
    }
    if (call.callee == Intrinsic::kIfThenElse) {
      const Expr condition = Rewrite(call.args[0]);
      if (!condition.type().is_vector()) {
        const std::vector<Expr> arms = WithEqualLanes(RewriteAll({call.args[1], call.args[2]}));
        return IfThenElse(condition, arms[0], arms[1]);
      }
      const std::vector<Expr> all =
          WithEqualLanes({condition, RewriteMasked(condition, call.args[1]),
                          RewriteMasked(Negated(condition), call.args[2])});
      return Expr(Select{all[0], all[1], all[2]}, expr.span());
    }
    if (InfoOf(call.callee).signature == Signature::kOther &&
        call.callee != Intrinsic::kReinterpret)
      return Fail(expr);
    const std::vector<Expr> args = WithEqualLanes(RewriteAll(call.args));
    return Expr(Call{call.type.with_lanes(args[0].type().lanes), call.callee, args}, expr.span());
  }

  Stmt RewriteBranch(const If& branch, const Stmt& stmt) {
    const Expr condition = Rewrite(branch.condition);
    if (!condition.type().is_vector()) return RewriteChildren(stmt);
    // The condition goes in a let, because the first arm may change what it reads.
    const Var taken("taken", condition.type());
    const auto arm = [&](const Expr& test, const Stmt& body) {
      if (!body) return body;
      // Skipping an arm that no lane takes is worth a test only if the arm is long.
      const bool is_long = Contains<For>(body) || Contains<While>(body);
      return Guarded(is_long ? AnyLane(And(mask_, test)) : Expr(), RewriteMasked(test, body));
    };
    return Seq({Stmt(LetStmt{taken, condition}, stmt.span()), arm(taken, branch.then_body),
                arm(Negated(taken), branch.else_body)});
  }

  // A lane whose condition has failed changes nothing more, so the condition goes on failing.
  Stmt RewriteWhile(const While& loop, const Stmt& stmt) {
    const Expr goes_on = And(mask_, BroadcastTo(lanes_, Rewrite(loop.condition)));
    const Var active("active", goes_on.type());
    const Expr outer = std::exchange(mask_, active);
    const Stmt body = Seq({Stmt(LetStmt{active, goes_on}, stmt.span()), Rewrite(loop.body)});
    mask_ = outer;
    return Stmt(While{AnyLane(goes_on), Clone(body)}, stmt.span());
  }

  // One test serves all the lanes. If it fails, the message has the values of the first that does.
  Stmt RewriteCheck(const Assert& check, const Stmt& stmt) {
    const Expr condition = Rewrite(check.condition);
    std::vector<Expr> values = RewriteAll(check.values);
    const auto is_vector = [](const Expr& each) { return each.type().is_vector(); };
    if (!mask_ && !is_vector(condition) && absl::c_none_of(values, is_vector))
      return Stmt(Assert{condition, check.message, values}, stmt.span());

    const Var fails("fails", kBool.with_lanes(lanes_));
    std::vector<Stmt> stmts = {
        Stmt(LetStmt{fails, And(mask_, BroadcastTo(lanes_, Negated(condition)))})};
    const Expr any = CombineLanes(BinaryOp::kOr, fails, stmts);

    std::vector<Stmt> report;
    const Expr positions(Ramp{IntConstant(kInt32, 0), IntConstant(kInt32, 1), lanes_});
    const Var first("first", kInt32);
    const Expr least = CombineLanes(
        BinaryOp::kMin,
        Expr(Select{fails, positions, BroadcastTo(lanes_, IntConstant(kInt32, lanes_))}), report);
    report.emplace_back(LetStmt{first, least});
    for (Expr& value : values) {
      if (!is_vector(value)) continue;
      const Expr only = Expr(Select{Eq(positions, BroadcastTo(lanes_, first)), value,
                                    IdentityOf(BinaryOp::kMax, value.type())});
      value = CombineLanes(BinaryOp::kMax, only, report);
    }
    report.emplace_back(Assert{BoolConstant(false), check.message, values}, stmt.span());
    stmts.push_back(Guarded(any, Seq(report)));
    const Expr is_sure = HoldsAtBothEnds(check.condition);
    return Guarded(is_sure ? Negated(is_sure) : Expr(), Seq(stmts));
  }

  // A scalar test under which `condition` holds in every lane, since it compares values that are
  // linear in the lane. Null if there is none.
  Expr HoldsAtBothEnds(const Expr& condition) {
    const auto* test = condition.As<Binary>();
    if (test == nullptr) return Expr();
    if (IsLogical(test->op)) {
      const Expr a = HoldsAtBothEnds(test->a);
      const Expr b = HoldsAtBothEnds(test->b);
      return test->op == BinaryOp::kOr ? (b ? b : a) : a && b ? And(a, b) : Expr();
    }
    if (test->op < BinaryOp::kLt || test->a.type() != kInt64 ||
        Contains<BufferLoad>(
            condition,
            [&](const BufferLoad& /*load*/, const Expr& load) { return !safe_.contains(load); }))
      return Expr();
    const Analyzer analyzer;
    const AffineForm form = analyzer.WrappingFormOf(test->a - test->b);
    const auto is_linear = [&](const AffineForm::Term& term) {
      return term.atom == var_ ||
             (!Rewrite(term.atom).type().is_vector() &&
              (IsPure(term.atom) || analyzer.BoundsOf(term.atom).FitsIn(kInt32)));
    };
    if (!form.valid() || !absl::c_all_of(form.terms(), is_linear)) return Expr();
    const Expr ends = And(Substitute(condition, {{var_, first_}}),
                          Substitute(condition, {{var_, first_ + (lanes_ - 1)}}));
    const Expr outer = std::exchange(mask_, Expr());
    const Expr scalar = Rewrite(ends);
    mask_ = outer;
    return scalar.type().is_vector() ? Expr() : scalar;
  }

  Stmt RewriteStore(const BufferStore& store, const Stmt& stmt) {
    if (store.mask || store.value.type().is_vector()) return Fail(stmt);
    const Expr index = Rewrite(store.indices[0]);
    const std::optional<Reduction> reduction = MatchReduction(store);
    if (index.type().is_vector()) {
      // Under a mask a loaded index becomes a vector, even if all lanes update one element.
      if (reduction && mask_ && !IsPure(index)) return Fail(stmt);
      return Stmt(
          BufferStore{store.buffer, {index}, BroadcastTo(lanes_, Rewrite(store.value)), mask_},
          stmt.span());
    }
    // Even if only one lane is ever on, the tree would not round as the store does.
    if (!reduction || (strict_fp_ && store.value.type().is_float())) return Fail(stmt);
    std::vector<Stmt> stmts;
    Expr operands = BroadcastTo(lanes_, Rewrite(reduction->operand));
    if (mask_) operands = Expr(Select{mask_, operands, IdentityOf(reduction->op, operands.type())});
    const Expr total = Accumulated(reduction->op, Expr(BufferLoad{store.buffer, {index}}),
                                   CombineLanes(reduction->op, operands, stmts));
    const Expr any = mask_ ? CombineLanes(BinaryOp::kOr, mask_, stmts) : Expr();
    stmts.push_back(Guarded(any, Stmt(BufferStore{store.buffer, {index}, total}, stmt.span())));
    return Seq(stmts);
  }

  Var var_;
  Expr first_;
  int lanes_;
  bool strict_fp_;
  const Loads& safe_;
  Expr mask_;  // Null where every lane is on.
  bool failed_ = false;
};

// Null on failure.
Stmt VectorizeBody(const For& loop, const Stmt& body, const Expr& first, int lanes, bool strict_fp,
                   const Loads& safe = {}) {
  Vectorizer vectorizer(loop.var, first, lanes, strict_fp, safe);
  const Stmt vector = vectorizer.Rewrite(body);
  return vectorizer.failed() ? Stmt() : Clone(vector);
}

Stmt Vectorize(const For& loop, bool strict_fp, const Loads& safe, const Span& span) {
  const DataType type = loop.var.type();
  const int64_t lanes = AsInt(loop.extent).value_or(0);
  if (!IsPure(loop.min + loop.extent)) return Stmt();
  if (lanes > 1 && lanes <= kMaxDirectLanes)
    return VectorizeBody(loop, loop.body, loop.min, lanes, strict_fp, safe);
  const Var strip("strip", type);
  const Expr zero = IntConstant(type, 0);
  const Expr strips = FloorDiv(Max(loop.extent, zero), IntConstant(type, kStripLanes));
  const Stmt full =
      VectorizeBody(loop, loop.body, loop.min + strip * kStripLanes, kStripLanes, strict_fp, safe);
  const Stmt tail = VectorizeBody(loop, Guarded(Lt(loop.var, loop.min + loop.extent), loop.body),
                                  loop.min + strips * kStripLanes, kStripLanes, strict_fp);
  if (!full || !tail) return Stmt();
  return Seq({Stmt(For{strip, zero, strips, full}, span),
              Guarded(Lt(strips * kStripLanes, loop.extent), tail)});
}

using Memories = absl::flat_hash_set<Var>;

// `readable` is the memory whose every element has a value, which no other thread is changing. Each
// of the temporaries in `scalars` joins it at its first store.
Stmt Visit(const Stmt& written, const Memories& readable, const Memories& scalars, bool strict_fp,
           Analyzer& analyzer) {
  const auto* loop = written.As<For>();
  std::optional<Memories> changed;
  if (loop != nullptr &&
      (loop->kind == LoopKind::kParallel || loop->kind == LoopKind::kThreadBound)) {
    changed = readable;
    for (const Var& data : EffectsOf(written).writes) changed->erase(data);
  }
  Stmt stmt = MapChildren(written, analyzer, [&](const Stmt& child) {
    const auto* store = written.As<Sequence>() ? child.As<BufferStore>() : nullptr;
    if (store != nullptr && !store->mask && scalars.contains(store->buffer->data)) {
      if (!changed) changed = readable;
      changed->insert(store->buffer->data);
    }
    return Visit(child, changed ? *changed : readable, scalars, strict_fp, analyzer);
  });
  if (loop == nullptr || loop->kind != LoopKind::kVectorized) return stmt;
  if (Stmt vector = Vectorize(*stmt.As<For>(), strict_fp, FindSafeLoads(stmt, readable, analyzer),
                              stmt.span()))
    return vector;
  return Edit<For>(stmt, [](For& copy) { copy.kind = LoopKind::kSerial; });
}

}  // namespace

PrimFunc VectorizeLoops(const PrimFunc& func, bool strict_fp) {
  Memories scalars;
  ForEach<Allocate>(func.body, [&](const Allocate& each) {
    if (IsInt(LengthOf(each.buffer), 1)) scalars.insert(each.buffer->data);
  });
  Memories readable;
  for (const Param& param : func.params) {
    if (param.buffer && param.buffer->strides.empty()) readable.insert(param.buffer->data);
  }
  Analyzer analyzer(func);
  return func.WithBody(Visit(func.body, readable, scalars, strict_fp, analyzer));
}

}  // namespace tenon
