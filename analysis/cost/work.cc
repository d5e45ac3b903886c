#include "tenon/analysis/cost/work.h"

#include <algorithm>
#include <array>
#include <ranges>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/container/flat_hash_set.h"
#include "tenon/analysis/arith/analyzer.h"
#include "tenon/analysis/arith/interval.h"
#include "tenon/ir/build.h"
#include "tenon/ir/data_type.h"
#include "tenon/ir/operation.h"
#include "tenon/ir/rewrite.h"
#include "tenon/ir/semantics/matrix_product.h"
#include "tenon/ir/visit.h"

namespace tenon {

namespace {

double Total(const Stmt& stmt, int64_t (*count)(const Stmt&)) {
  // A matrix product counts as the vector stores that would do it, each with this many products.
  constexpr double kProductsPerVector = 64;
  if (stmt.As<MatrixProduct>()) return Total(AsLoops(stmt), count) / kProductsPerVector;
  constexpr int64_t kLongLoop = 1024;  // The length assumed of a loop whose own is unknown.
  double work = count(stmt);
  for (const Stmt& child : ChildrenOf(stmt)) work += Total(child, count);
  if (stmt.As<While>()) return work * kLongLoop;
  const auto* loop = stmt.As<For>();
  if (loop == nullptr) return work;
  const Interval extent = Analyzer().BoundsOf(loop->extent);
  return work * std::clamp<int64_t>(extent.high, 0,
                                    extent.low == extent.high ? Interval::kInfinity : kLongLoop);
}

int64_t StoresIn(const Stmt& stmt) {
  return stmt.As<BufferStore>() || stmt.As<FlatStore>() || stmt.As<Evaluate>();
}

// An inner loop's length may vary, as in a triangle or a last tile. So it is taken where the loops
// round it are at their start, in their middle and at their end, and the longest counts.
class FormulaBuilder {
 public:
  void Enter(const For& loop) {
    const Expr offsets[] = {IntConstant(loop.extent.type(), 0), CeilDiv(loop.extent - 1, 2),
                            loop.extent - 1};
    for (size_t n = 0; n < samples_.size(); ++n) Define(n, loop.var, loop.min + offsets[n]);
  }

  Expr WorkOf(const Stmt& stmt) {
    const auto* loop = stmt.As<For>();
    const Expr length = loop != nullptr ? LengthOf(*loop) : Expr();
    if (stmt.As<While>() || stmt.As<MatrixProduct>() || (loop != nullptr && !length))
      return FloatConstant(kFloat64, EstimateWork(stmt));
    if (loop != nullptr) Enter(*loop);
    if (const auto* let = stmt.As<LetStmt>()) {
      for (size_t n = 0; n < samples_.size(); ++n) Define(n, let->var, let->value);
    }
    // Constants are summed apart, so that a long row of stores adds one term.
    Expr fixed = FloatConstant(kFloat64, StoresIn(stmt));
    Expr varying;
    for (const Stmt& child : ChildrenOf(stmt)) {
      const Expr part = WorkOf(child);
      Expr& sum = part.As<Constant>() != nullptr ? fixed : varying;
      sum = sum ? sum + part : part;
    }
    const Expr work = varying ? varying + fixed : fixed;
    return length ? work * length : work;
  }

  // `work` under the definitions that it needs. Null if it mentions nothing from outside.
  Expr Close(Expr work) const {
    const std::vector<Var> used = VarsOf(work);
    absl::flat_hash_set<Var> free(used.begin(), used.end());
    for (const auto& [var, value] : std::views::reverse(definitions_)) {
      if (free.erase(var) == 0) continue;
      for (const Var& other : VarsOf(value)) free.insert(other);
      work = Expr(Let{var, value, work});
    }
    return free.empty() ? Expr() : work;
  }

 private:
  // Null if it cannot be known outside.
  Expr Sampled(size_t n, const Expr& expr) const {
    const VarMap& values = samples_[n];
    const auto is_unknown = [&](const Var& var) { return values.contains(var) && !values.at(var); };
    return IsPure(expr) && absl::c_none_of(VarsOf(expr), is_unknown) ? Substitute(expr, values)
                                                                     : Expr();
  }

  void Define(size_t n, const Var& var, const Expr& value) {
    const Expr sampled = var.type().is_integer() ? Sampled(n, value) : Expr();
    if (sampled) definitions_.emplace_back(Var(var.name(), var.type()), sampled);
    samples_[n][var] = sampled ? Expr(definitions_.back().first) : Expr();
  }

  Expr LengthOf(const For& loop) const {
    Expr longest = Index(0);
    for (size_t n = 0; n < samples_.size(); ++n) {
      const Expr length = Sampled(n, loop.extent);
      if (!length) return Expr();
      longest = Max(longest, CastTo(kInt64, length));
    }
    return CastTo(kFloat64, longest);
  }

  std::array<VarMap, 3> samples_;
  std::vector<std::pair<Var, Expr>> definitions_;
};

bool IsMaths(const Call& call) {
  return call.type.is_float() && call.callee != Intrinsic::kIfThenElse &&
         call.callee != Intrinsic::kReinterpret && !IsMultiplyAdd(call.callee);
}

int64_t CallsForEachElement(const Stmt& stmt) {
  const auto* store = stmt.As<BufferStore>();
  if (store == nullptr || store->indices.empty()) return 0;
  const std::vector<Var> columns = VarsOf(store->indices.back());
  int64_t calls = 0;
  ForEach<Call>(store->value, [&](const Call& call, const Expr& expr) {
    calls += IsMaths(call) && MentionsAny(expr, columns);
  });
  return calls;
}

}  // namespace

double EstimateWork(const Stmt& stmt) { return Total(stmt, StoresIn); }

Expr IterationWorkFormula(const For& loop) {
  FormulaBuilder builder;
  builder.Enter(loop);
  return builder.Close(builder.WorkOf(loop.body));
}

Expr WorkFormula(const Stmt& stmt) {
  FormulaBuilder builder;
  const Expr formula = builder.Close(builder.WorkOf(stmt));
  return formula ? formula : FloatConstant(kFloat64, EstimateWork(stmt));
}

int64_t MathsCallsIn(const Expr& formula) {
  int64_t calls = 0;
  ForEach<Call>(formula, [&](const Call& call) { calls += IsMaths(call); });
  return calls;
}

double EstimateMathsCalls(const Stmt& stmt) { return Total(stmt, CallsForEachElement); }

}  // namespace tenon
