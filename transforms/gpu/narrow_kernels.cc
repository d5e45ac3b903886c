#include "tenon/transforms/gpu/narrow_kernels.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "absl/strings/str_cat.h"
#include "tenon/analysis/arith/analyzer.h"
#include "tenon/analysis/arith/interval.h"
#include "tenon/ir/build.h"
#include "tenon/ir/data_type.h"
#include "tenon/ir/effects.h"
#include "tenon/ir/equality.h"
#include "tenon/ir/expr.h"
#include "tenon/ir/operation.h"
#include "tenon/ir/rewrite.h"
#include "tenon/ir/span.h"
#include "tenon/ir/stmt.h"
#include "tenon/ir/threads.h"
#include "tenon/ir/visit.h"
#include "tenon/transforms/threads/kernels.h"

namespace tenon {
namespace {

bool IsWide(const Expr& expr) { return expr.type().element() == kInt64; }
DataType NarrowType(const Expr& expr) { return kInt32.with_lanes(expr.type().lanes); }

// Bounds the magnitude of an integer in a kernel by a float64 that the host can work out.
class Magnitudes {
 public:
  Magnitudes(const Stmt& kernel, const Analyzer& analyzer)
      : inner_(VarsDefinedBy(kernel)), analyzer_(analyzer) {}

  bool IsKnownToHost(const Expr& expr) const {
    return IsPure(expr) && !expr.type().is_vector() && !MentionsAny(expr, inner_);
  }
  void Define(const Var& var, const Expr& value) { bounds_[var] = Of(value); }
  void DefineLoop(const Var& var, const Range& range) {
    const Expr min = Of(range.min);
    const Expr extent = Of(range.extent);
    bounds_[var] = IsInt(range.min, 0) ? extent : min && extent ? min + extent : Expr();
  }

  // Null if there is no bound.
  Expr Of(const Expr& expr) const {
    if (AsInt(expr)) return FloatConstant(kFloat64, std::fabs(*AsInt(expr)));
    if (IsKnownToHost(expr) && analyzer_.BoundsOf(expr).low >= 0) return CastTo(kFloat64, expr);
    if (IsKnownToHost(expr)) return Expr(Call{kFloat64, Intrinsic::kAbs, {CastTo(kFloat64, expr)}});
    const Interval bounds = analyzer_.BoundsOf(expr);
    Expr constant =
        FloatConstant(kFloat64, std::max(std::fabs(bounds.low), std::fabs(bounds.high)));
    if (bounds.low > -kSmall && bounds.high < kSmall) return constant;
    const Expr symbolic = OfParts(expr);
    return symbolic ? symbolic : bounds.FitsIn(kInt32) ? constant : Expr();
  }

 private:
  // A constant bound below this is used as it is. Above it, a bound in terms of sizes is tighter.
  static constexpr int64_t kSmall = 1 << 16;

  Expr OfParts(const Expr& expr) const {
    if (const auto found = bounds_.find(Var::From(expr)); found != bounds_.end())
      return found->second;
    if (const auto* same = expr.As<Broadcast>()) return Of(same->value);
    if (const auto* ramp = expr.As<Ramp>())
      return OfParts(Expr(Binary{BinaryOp::kAdd, ramp->base, ramp->stride * ramp->lanes}));
    if (const auto* choice = expr.As<Select>())
      return OfParts(Expr(Binary{BinaryOp::kMax, choice->if_true, choice->if_false}));
    const auto* binary = expr.As<Binary>();
    if (binary == nullptr) return Expr();
    if (binary->op == BinaryOp::kFloorMod || binary->op == BinaryOp::kMod) return Of(binary->b);
    const Expr a = Of(binary->a);
    if (binary->op == BinaryOp::kFloorDiv || binary->op == BinaryOp::kDiv) {
      const int64_t divisor = AsInt(binary->b).value_or(0);
      return a && divisor > 1
                 ? a * FloatConstant(kFloat64, 1.0 / divisor) + FloatConstant(kFloat64, 1)
                 : a;
    }
    const Expr b = Of(binary->b);
    if (!a || !b) return Expr();
    return binary->op == BinaryOp::kMul ? a * b : binary->op <= BinaryOp::kSub ? a + b : Max(a, b);
  }

  std::vector<Var> inner_;
  const Analyzer& analyzer_;
  VarMap bounds_;
};

// Rewrite() keeps an expression's type. Low() gives the low 32 bits of an int64.
class Narrower : public Rewriter {
 public:
  Narrower(const Stmt& kernel, Analyzer& analyzer, bool host_may_test)
      : analyzer_(analyzer), magnitudes_(kernel, analyzer), host_may_test_(host_may_test) {}

  // What the host must test. Null if nothing.
  Expr Precondition() const {
    Expr all;
    for (const Expr& magnitude : tested_by_host_)
      all = And(all, Lt(magnitude, FloatConstant(kFloat64, INT32_MAX)));
    return all;
  }

  Expr Rewrite(const Expr& expr) override {
    const Span& span = expr.span();
    if (const auto* load = expr.As<BufferLoad>()) return Expr(WithLowIndex(*load), span);
    if (const auto* load = expr.As<FlatLoad>())
      return Expr(FlatLoad{load->element, load->data, Low(load->index)}, span);
    if (magnitudes_.IsKnownToHost(expr)) return expr;
    if (const auto* e = expr.As<Binary>();
        e != nullptr && IsComparison(e->op) && IsWide(e->a) && EnsureFit({e->a, e->b}))
      return Expr(Binary{e->op, Low(e->a), Low(e->b)}, span);
    if (const auto* e = expr.As<Cast>();
        e != nullptr && IsWide(e->value) &&
        ((e->type.is_integer() && e->type.bits <= 32) || EnsureFit({e->value})))
      return CastTo(e->type, Low(e->value));
    return RewriteChildren(expr);
  }

  Stmt Rewrite(const Stmt& stmt) override {
    if (const auto* store = stmt.As<BufferStore>()) {
      BufferStore narrow = WithLowIndex(*store);
      narrow.value = Rewrite(store->value);
      return Stmt(std::move(narrow), stmt.span());
    }
    if (const auto* store = stmt.As<FlatStore>())
      return Stmt(FlatStore{store->element, store->data, Low(store->index), Rewrite(store->value)},
                  stmt.span());
    if (const auto* let = stmt.As<LetStmt>();
        let != nullptr && IsWide(let->value) && !MatchAtomic(let->value))
      return RewriteLet(*let, stmt.span());
    if (stmt.As<For>()) return Edit<For>(stmt, [&](For& loop) { RewriteLoop(loop); });
    if (stmt.As<Assert>()) {
      return Edit<Assert>(stmt, [&](Assert& check) {
        check.condition = Rewrite(check.condition);
        for (Expr& value : check.values)
          value = IsWide(value) && EnsureFit({value}) ? Low(value) : Rewrite(value);
      });
    }
    const auto* branch = stmt.As<If>();
    if (branch == nullptr) return RewriteChildren(stmt);
    const Expr condition = Rewrite(branch->condition);
    return Edit<If>(MapChildren(stmt, analyzer_, [&](const Stmt& arm) { return Rewrite(arm); }),
                    [&](If& copy) { copy.condition = condition; });
  }

 private:
  // Whether all of `exprs` fit in int32, by proof or by a test that this adds to the precondition.
  bool EnsureFit(const std::vector<Expr>& exprs) {
    std::vector<Expr> needed;
    for (const Expr& expr : exprs) {
      if (analyzer_.BoundsOf(expr).FitsIn(kInt32)) continue;
      const Expr magnitude = host_may_test_ ? magnitudes_.Of(expr) : Expr();
      if (!magnitude || magnitude.As<Constant>()) return false;
      needed.push_back(magnitude);
    }
    for (const Expr& magnitude : needed) {
      if (absl::c_none_of(tested_by_host_,
                          [&](const Expr& known) { return StructurallyEqual(known, magnitude); }))
        tested_by_host_.push_back(magnitude);
    }
    return true;
  }

  void RewriteLoop(For& loop) {
    const Range range{loop.min, loop.extent};
    const Var wide = loop.var;
    const Expr stop = analyzer_.WrappingFormOf(loop.min + loop.extent).ToExpr(wide.type());
    // Bounds that are loaded from memory may fit although their difference does not. That would
    // take 2^31 iterations, which no GPU thread lives through.
    const bool is_loaded =
        !IsPure(loop.extent) && analyzer_.WrappingFormOf(loop.min + loop.extent).valid();
    const bool fits =
        IsWide(wide) && (is_loaded ? EnsureFit({loop.min, stop})
                                   : EnsureFit({loop.min, loop.extent, loop.min + loop.extent}));
    loop.min = fits ? Low(range.min) : Rewrite(range.min);
    loop.extent = !fits       ? Rewrite(range.extent)
                  : is_loaded ? Max(Low(stop), loop.min) - loop.min
                              : Low(range.extent);
    if (fits) {
      loop.var = low_[wide] = Var(wide.name(), kInt32, wide.span());
      Replace(wide, CastTo(kInt64, loop.var));
    }

    magnitudes_.DefineLoop(wide, range);
    const Analyzer::Scope scope(analyzer_);
    analyzer_.AssumeLoop(wide, range);
    loop.body = Rewrite(loop.body);
  }

  // Defines the variable in both widths. WithoutUnusedLets drops the one that goes unused.
  Stmt RewriteLet(const LetStmt& let, const Span& span) {
    const Var low(let.var.name(), NarrowType(let.value), let.var.span());
    Stmt both = Seq({Stmt(LetStmt{let.var, Rewrite(let.value)}, span),
                     Stmt(LetStmt{low, Low(let.value)}, span)});
    low_[let.var] = low;
    magnitudes_.Define(let.var, let.value);
    analyzer_.AssumeLet(let.var, let.value);
    return both;
  }

  template <class AccessNode>
  AccessNode WithLowIndex(AccessNode access) {
    access.buffer = Replacement(access.buffer);
    for (Expr& index : access.indices) index = Low(index);
    if (access.mask) access.mask = Rewrite(access.mask);
    return access;
  }

  Expr Low(const Expr& expr) {
    const DataType type = NarrowType(expr);
    const Expr low = IsWide(expr) && !magnitudes_.IsKnownToHost(expr) ? LowOfParts(expr) : Expr();
    return low ? low.OrAt(expr.span()) : CastTo(type, Rewrite(expr));
  }

  // The low 32 bits of `expr` from those of its operands. Null if it needs 64-bit arithmetic.
  Expr LowOfParts(const Expr& expr) {
    if (const auto found = low_.find(Var::From(expr)); found != low_.end()) return found->second;
    if (const auto* e = expr.As<Cast>(); e != nullptr && !e->value.type().is_float())
      return Low(e->value);
    if (const auto* e = expr.As<Ramp>()) return Expr(Ramp{Low(e->base), Low(e->stride), e->lanes});
    if (const auto* e = expr.As<Broadcast>()) return Expr(Broadcast{Low(e->value), e->lanes});
    if (const auto* e = expr.As<Select>())
      return Expr(Select{Rewrite(e->condition), Low(e->if_true), Low(e->if_false)});
    if (const Call* e = AsCall(expr, Intrinsic::kIfThenElse))
      return IfThenElse(Rewrite(e->args[0]), Low(e->args[1]), Low(e->args[2]));
    if (const auto* e = expr.As<Call>();
        e != nullptr && e->callee >= Intrinsic::kAbs && e->callee <= Intrinsic::kShiftRight) {
      if (InfoOf(e->callee).signature != Signature::kBits &&
          !EnsureFit(e->callee == Intrinsic::kShiftLeft ? std::vector{e->args[1]} : e->args))
        return Expr();
      Call narrow{NarrowType(expr), e->callee};
      for (const Expr& arg : e->args) narrow.args.push_back(Low(arg));
      return Expr(std::move(narrow));
    }
    const auto* e = expr.As<Binary>();
    if (e == nullptr || (e->op > BinaryOp::kMul && !EnsureFit({e->a, e->b}))) return Expr();
    // Unsigned division needs no corrections.
    const bool is_unsigned = e->op > BinaryOp::kMul && e->op < BinaryOp::kMin &&
                             analyzer_.BoundsOf(e->a).low >= 0 && analyzer_.BoundsOf(e->b).low >= 0;
    const DataType type = is_unsigned ? kUInt32.with_lanes(expr.type().lanes) : NarrowType(expr);
    return CastTo(NarrowType(expr),
                  Expr(Binary{e->op, CastTo(type, Low(e->a)), CastTo(type, Low(e->b))}));
  }

  Analyzer& analyzer_;
  Magnitudes magnitudes_;
  bool host_may_test_;
  absl::flat_hash_map<Var, Var> low_;
  std::vector<Expr> tested_by_host_;
};

Stmt WithoutUnusedLets(const Stmt& kernel) {
  const std::vector<Var> mentioned = VarsUsedBy(kernel);
  const absl::flat_hash_set<Var> used(mentioned.begin(), mentioned.end());
  Stmt fewer = RewriteEach<LetStmt>(kernel, [&](const LetStmt& let, const Stmt& stmt) {
    return used.contains(let.var) || !EffectsOf(stmt).writes.empty() ? stmt : Seq({});
  });
  return fewer == kernel ? fewer : WithoutUnusedLets(fewer);
}

}  // namespace

absl::StatusOr<PrimFunc> NarrowKernels(const PrimFunc& func, const GpuDescription& gpu) {
  return MapKernels(func, [&](const Stmt& kernel, Analyzer& analyzer) {
    Narrower narrower(kernel, analyzer, /*host_may_test=*/true);
    Stmt narrow = WithoutUnusedLets(narrower.Rewrite(kernel));
    if (!narrower.Precondition()) return narrow;
    const std::string refusal = absl::StrCat("at these sizes the indices need 64 bits, but '",
                                             gpu.name, "' lacks ", NameOf(GpuFeature::kInt64));
    const Stmt wide =
        gpu.Has(GpuFeature::kInt64)
            ? Clone(WithoutUnusedLets(
                  Narrower(kernel, analyzer, /*host_may_test=*/false).Rewrite(kernel)))
            : Stmt(Assert{BoolConstant(false), refusal}, kernel.span());
    return Stmt(If{narrower.Precondition(), narrow, wide}, kernel.span());
  });
}

}  // namespace tenon
