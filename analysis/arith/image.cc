#include "tenon/analysis/arith/image.h"

#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <iterator>
#include <utility>

#include "absl/algorithm/container.h"
#include "tenon/analysis/arith/affine_form.h"
#include "tenon/analysis/arith/simplifier.h"
#include "tenon/ir/build.h"
#include "tenon/ir/data_type.h"
#include "tenon/ir/equality.h"
#include "tenon/ir/operation.h"
#include "tenon/ir/stmt.h"
#include "tenon/ir/visit.h"
#include "tenon/support/lists.h"

namespace tenon {
namespace {

// Changes of variables before ImageOf gives up, which bounds its time on tangled indices.
constexpr int kMaxSteps = 100;

// `product / factor` if `factor` is written out in the product, and else null.
Expr WithoutFactor(const Expr& product, const Expr& factor) {
  if (StructurallyEqual(product, factor)) return Index(1);
  const Binary* parts = AsBinary(product, BinaryOp::kMul);
  if (parts == nullptr) return Expr();
  if (const Expr rest = WithoutFactor(parts->b, factor)) return parts->a * rest;
  const Expr rest = WithoutFactor(parts->a, factor);
  return rest ? rest * parts->b : rest;
}

void AppendMinimands(const Expr& expr, std::vector<Expr>& parts) {
  const Binary* least = AsBinary(expr, BinaryOp::kMin);
  if (least == nullptr) return parts.push_back(expr);
  AppendMinimands(least->a, parts);
  AppendMinimands(least->b, parts);
}

// Changes variables until each index has a variable of its own. Every variable counts from 0, and
// its extent is never negative and mentions no other variable.
class ImageSolver {
 public:
  ImageSolver(std::vector<Expr> indices, std::vector<Expr> conditions, Analyzer& analyzer)
      : indices_(std::move(indices)), conditions_(std::move(conditions)), analyzer_(analyzer) {}

  std::optional<Image> Run(const std::vector<Varying>& loops) {
    if (!absl::c_all_of(loops, [&](const Varying& loop) { return AddLoop(loop); }))
      return std::nullopt;
    Replace(iteration_, /*in_iteration=*/false);
    for (int step = 0; step < kMaxSteps; ++step) {
      Normalize();
      if (!FoldBoundIntoRange() && !Unsplit(/*may_overlap=*/false) && !Unfuse() &&
          !Unsplit(/*may_overlap=*/true))
        return Solve();
    }
    return std::nullopt;
  }

 private:
  bool AddLoop(const Varying& loop) {
    if (!HasPureRange(loop) || loop.var.type() != kInt64) return false;
    const Expr extent = Substitute(loop.range.extent, iteration_);
    std::vector<Expr> limits;
    AppendMinimands(extent, limits);
    const auto varies = [&](const Expr& limit) { return Varies(limit); };
    const auto fixed = absl::c_find_if_not(limits, varies);
    const Expr most = !Varies(extent)         ? extent
                      : fixed != limits.end() ? *fixed
                                              : Relax(extent, vars_, {}, analyzer_).high;
    if (!most) return false;
    RequirePositive(most);
    const Var var = NewVar(most);
    for (const Expr& limit : limits) {
      if (most != extent) conditions_.push_back(Lt(var, limit));
    }
    iteration_[loop.var] = Substitute(loop.range.min, iteration_) + var;
    return true;
  }

  // The analyzer takes a variable's range to be nonempty, so the image must state that condition.
  void RequirePositive(const Expr& count) {
    const Expr simple = Simplify(count, analyzer_);
    const auto* e = simple.As<Binary>();
    if (e != nullptr && e->op == BinaryOp::kFloorDiv && AsInt(e->b).value_or(0) > 0) {
      // What is known of a quotient would be lost in a condition on its dividend.
      if (!analyzer_.Proves(Lt(Index(0), simple))) RequirePositive(e->a - e->b + 1);
      return;
    }
    if (e != nullptr && e->op == BinaryOp::kMax && IsInt(e->b, 0)) return RequirePositive(e->a);
    if (e == nullptr || e->op != BinaryOp::kMul || analyzer_.BoundsOf(e->a).low < 0 ||
        analyzer_.BoundsOf(e->b).low < 0)
      return not_empty_.push_back(Lt(Index(0), simple));
    RequirePositive(e->a);
    RequirePositive(e->b);
  }

  Var NewVar(const Expr& extent) {
    Var var("step", kInt64);
    vars_.push_back({var, {Index(0), Simplify(Max(extent, Index(0)), analyzer_)}});
    analyzer_.AssumeLoop(var, vars_.back().range);
    return var;
  }

  // Null unless `var` is one of `vars_`.
  Expr ExtentOf(const Expr& var) const {
    const auto found = absl::c_find_if(vars_, [&](const Varying& each) { return each.var == var; });
    return found == vars_.end() ? Expr() : found->range.extent;
  }

  bool Varies(const Expr& expr) const {
    return absl::c_any_of(vars_, [&](const Varying& each) { return Mentions(expr, each.var); });
  }

  void Replace(const VarMap& values, bool in_iteration = true) {
    for (Expr& index : indices_) index = Substitute(index, values);
    for (Expr& condition : conditions_) condition = Substitute(condition, values);
    if (!in_iteration) return;
    for (auto& [loop, value] : iteration_) value = Substitute(value, values);
    std::erase_if(vars_, [&](const Varying& each) { return values.contains(each.var); });
  }

  void Normalize() {
    VarMap zeros;
    for (const auto& [var, range] : vars_) {
      if (IsInt(range.extent, 1)) zeros[var] = Index(0);
    }
    Replace(zeros);
    for (Expr& index : indices_) index = Simplify(index, analyzer_);
    std::vector<Expr> simple;
    for (const Expr& condition : conditions_)
      absl::c_copy(Conjuncts(Simplify(condition, analyzer_)), std::back_inserter(simple));
    conditions_ = std::move(simple);
  }

  std::optional<AffineForm> SlackOf(const Expr& condition) const {
    const auto* negation = condition.As<Not>();
    const std::optional<AffineForm> slack =
        analyzer_.SlackOf(negation ? negation->value : condition);
    return slack && negation ? *slack * -1 + -1 : slack;
  }

  bool FoldBoundIntoRange() {
    for (auto condition = conditions_.begin(); condition != conditions_.end(); ++condition) {
      const std::optional<AffineForm> slack = SlackOf(*condition);
      for (size_t v = 0; slack && v < vars_.size(); ++v) {
        const auto [var, range] = Varying(vars_[v]);
        const int64_t step = slack->CoefficientOf(var);
        const Expr rest = (*slack - AffineForm(var) * step).ToExpr(kInt64);
        if (step == 0 || Varies(rest)) continue;
        conditions_.erase(condition);
        const Expr most = FloorDiv(rest, Index(std::abs(step)));
        const Expr first = step > 0 ? Simplify(Max(most * -1, Index(0)), analyzer_) : Index(0);
        const Expr count = step > 0 ? range.extent - first : Min(range.extent, most + 1);
        RequirePositive(count);
        Replace({{var, first + NewVar(count)}});
        return true;
      }
    }
    return false;
  }

  // The sums in which two variables might be the parts of a split.
  std::vector<AffineForm> Sums() const {
    std::vector<AffineForm> sums;
    for (const Expr& condition : conditions_) {
      if (const std::optional<AffineForm> slack = SlackOf(condition)) sums.push_back(*slack);
    }
    for (const Expr& index : indices_) {
      sums.push_back(analyzer_.WrappingFormOf(index));
      ForEach<Binary>(index, [&](const Binary& part) {
        if (part.op == BinaryOp::kFloorDiv || part.op == BinaryOp::kFloorMod)
          sums.push_back(analyzer_.WrappingFormOf(part.a));
      });
    }
    return sums;
  }

  bool Unsplit(bool may_overlap) {
    for (const AffineForm& sum : Sums()) {
      for (const auto& [inner, unit] : sum.terms()) {
        const Expr width = ExtentOf(inner);
        for (const auto& [term, multiple] : sum.terms()) {
          if (!width || term == inner || multiple % unit != 0 || multiple / unit <= 0) continue;
          const int64_t ratio = multiple / unit;
          const bool fits =
              may_overlap ? analyzer_.Proves(Le(Index(ratio), width)) : IsInt(width, ratio);
          const Expr outer = fits                         ? term
                             : ratio == 1 && !may_overlap ? WithoutFactor(term, width)
                                                          : Expr();
          if (outer && ExtentOf(outer) &&
              Join(Var::From(outer), Var::From(inner), term * ratio, fits ? Index(ratio) : width))
            return true;
        }
      }
    }
    return false;
  }

  // Makes one variable of `multiple + inner`, where `multiple` is `outer * stride`.
  bool Join(const Var& outer, const Var& inner, const Expr& multiple, const Expr& stride) {
    const Var whole("whole", kInt64);
    const bool overlaps = !StructurallyEqual(stride, ExtentOf(inner));
    // An analyzer with no facts only cancels the sums, and simplifies nothing else.
    Analyzer nothing;
    const auto joined = [&](std::vector<Expr> exprs) {
      for (Expr& expr : exprs)
        expr = Simplify(Substitute(expr, {{inner, whole - multiple}}), nothing);
      return exprs;
    };
    const std::vector<Expr> indices = joined(indices_);
    const std::vector<Expr> conditions = joined(conditions_);
    if (Mentions(indices, outer) || (overlaps && Mentions(conditions, outer))) return false;
    indices_ = indices;
    conditions_ = conditions;
    const Expr count = ExtentOf(outer);
    if (overlaps) conditions_.push_back(Lt(Index(0), count));
    is_one_to_one_ &= !overlaps;
    const Var var = NewVar(overlaps ? (count - 1) * stride + ExtentOf(inner) : count * stride);
    const Expr high = overlaps ? Min(FloorDiv(var, stride), count - 1) : FloorDiv(var, stride);
    Replace({{whole, var},
             {outer, high},
             {inner, overlaps ? var - high * stride : FloorMod(var, stride)}});
    return true;
  }

  bool Unfuse() {
    std::vector<Binary> divisions;
    for (const Expr& index : indices_) {
      ForEach<Binary>(index, [&](const Binary& part) {
        if ((part.op == BinaryOp::kFloorDiv || part.op == BinaryOp::kFloorMod) && !Varies(part.b))
          divisions.push_back(part);
      });
    }
    for (const Binary& division : divisions) {
      for (const Varying& each : vars_) {
        const Expr offset =
            (analyzer_.WrappingFormOf(division.a) - AffineForm(each.var)).ToExpr(kInt64);
        if (division.a.type() == kInt64 && !Varies(offset) &&
            Divide(Varying(each), offset, division))
          return true;
      }
    }
    return false;
  }

  // Makes variables of the quotient and the remainder of `division`, whose dividend is `fused +
  // offset`.
  bool Divide(const Varying& fused, const Expr& offset, const Binary& division) {
    const Expr& width = division.b;
    const Expr first = Simplify(FloorDiv(offset, width), analyzer_);
    const bool is_constant = AsInt(width).value_or(0) > 0;
    const Expr count = is_constant ? FloorDiv(offset + fused.range.extent - 1, width) - first + 1
                                   : WithoutFactor(fused.range.extent, width);
    if (!is_constant && (!count || !IsInt(offset, 0) || analyzer_.BoundsOf(width).low < 0 ||
                         analyzer_.BoundsOf(count).low < 0))
      return false;
    const Expr quotient = (is_constant ? first : Index(0)) + NewVar(count);
    const Var remainder = NewVar(width);
    const auto divided = [&](const Binary& part, const Expr& expr) -> Expr {
      if (!StructurallyEqual({part.a, part.b}, {division.a, width})) return expr;
      return part.op == BinaryOp::kFloorDiv   ? quotient
             : part.op == BinaryOp::kFloorMod ? remainder
                                              : expr;
    };
    for (Expr& index : indices_) index = RewriteEach<Binary>(index, divided);
    for (Expr& condition : conditions_) condition = RewriteEach<Binary>(condition, divided);
    if (is_constant)
      conditions_.insert(conditions_.end(),
                         {Le(Index(0), fused.var), Lt(fused.var, fused.range.extent)});
    Replace({{fused.var, quotient * width + remainder - offset}});
    return true;
  }

  // Gives `index` its coordinate, if at most one of its variables is not `solved` yet.
  bool SolveFor(const Expr& index, Varying& coordinate, VarMap& solved) {
    const std::vector<Varying> open = Without(vars_, [&](const Varying& each) {
      return solved.contains(each.var) || !Mentions(index, each.var);
    });
    if (open.size() > 1) return false;
    const AffineForm form = analyzer_.WrappingFormOf(index);
    const int64_t step = open.empty() ? 0 : form.CoefficientOf(open[0].var);
    const Expr rest = open.empty() ? index : (form - AffineForm(open[0].var) * step).ToExpr(kInt64);
    const auto [low, high] = Relax(index, vars_, {}, analyzer_);
    if (!form.valid() || !low || !high ||
        (!open.empty() && (step == 0 || Mentions(rest, open[0].var))))
      return false;
    coordinate = {Var("point", kInt64), {low, Simplify(high - low + 1, analyzer_)}};
    const Expr distance = coordinate.var - Substitute(rest, solved);
    if (open.empty()) {
      conditions_.push_back(Eq(distance, Index(0)));
      return true;
    }
    const Expr value = solved[open[0].var] =
        step == -1 ? distance * -1 : FloorDiv(distance, Index(step));
    if (std::abs(step) != 1)
      conditions_.push_back(Eq(FloorMod(distance, Index(std::abs(step))), Index(0)));
    if (step != 1 || Varies(rest))
      conditions_.insert(conditions_.end(), {Le(Index(0), value), Lt(value, open[0].range.extent)});
    return true;
  }

  // A variable that no index uses only repeats points, so it is set to 0. Returns false unless the
  // conditions hold at 0 whenever they hold at all, since points would otherwise be lost.
  bool DropRepeats(VarMap& solved) {
    VarMap zeros;
    for (const auto& [var, range] : vars_) {
      if (solved.contains(var)) continue;
      zeros[var] = solved[var] = Index(0);
      conditions_.push_back(Lt(Index(0), range.extent));
      is_one_to_one_ &= analyzer_.BoundsOf(range.extent).high <= 1;
    }
    const Analyzer::Scope scope(analyzer_);
    for (const Expr& condition : conditions_) analyzer_.Assume(condition);
    return absl::c_all_of(conditions_, [&](const Expr& condition) {
      const Expr at_zero = Substitute(condition, zeros);
      return at_zero == condition || analyzer_.Proves(at_zero);
    });
  }

  std::optional<Image> Solve() {
    Image image{std::vector<Varying>(indices_.size())};
    VarMap solved;
    for (size_t round = 0; round < indices_.size(); ++round) {
      for (size_t d = 0; d < indices_.size(); ++d) {
        if (!image.coordinates[d].var) SolveFor(indices_[d], image.coordinates[d], solved);
      }
    }
    if (absl::c_any_of(image.coordinates, [](const Varying& each) { return !each.var; }) ||
        !DropRepeats(solved))
      return std::nullopt;
    Replace(solved);
    image.conditions = not_empty_;
    absl::c_copy(conditions_, std::back_inserter(image.conditions));
    image.iteration = iteration_;
    image.is_one_to_one = is_one_to_one_;
    return image;
  }

  std::vector<Expr> indices_;
  std::vector<Expr> conditions_;
  std::vector<Expr> not_empty_;
  Analyzer& analyzer_;
  std::vector<Varying> vars_;
  VarMap iteration_;
  bool is_one_to_one_ = true;
};

}  // namespace

VarMap Image::At(const std::vector<Expr>& point) const {
  VarMap values;
  for (size_t d = 0; d < point.size(); ++d) values[coordinates[d].var] = point[d];
  return values;
}

std::vector<Expr> Image::Holds(const std::vector<Expr>& point) const {
  std::vector<Expr> parts;
  for (size_t d = 0; d < point.size(); ++d) {
    const Range& range = coordinates[d].range;
    parts.insert(parts.end(), {Le(range.min, point[d]), Lt(point[d], range.min + range.extent)});
  }
  const VarMap values = At(point);
  for (const Expr& condition : conditions) parts.push_back(Substitute(condition, values));
  return parts;
}

std::vector<Expr> Image::Point() const { return Map<Expr>(coordinates, &Varying::var); }

std::optional<Image> ImageOf(const std::vector<Expr>& indices, const std::vector<Varying>& loops,
                             const std::vector<Expr>& conditions, Analyzer& analyzer) {
  const auto is_index = [](const Expr& index) { return index.type() == kInt64 && IsPure(index); };
  if (!absl::c_all_of(indices, is_index) || !ArePure(conditions)) return std::nullopt;
  std::optional<Image> image;
  {
    const Analyzer::Scope scope(analyzer);
    image = ImageSolver(indices, conditions, analyzer).Run(loops);
  }
  if (!image) return image;
  const Analyzer::Scope scope(analyzer);
  AssumeAll(image->coordinates, {}, analyzer);
  const Expr all = absl::c_accumulate(image->conditions, Expr(), And);
  image->conditions = all ? Conjuncts(Simplify(all, analyzer)) : std::vector<Expr>();
  for (auto& [loop, value] : image->iteration) value = Simplify(value, analyzer);
  return image;
}

bool Includes(const Image& whole, const Image& part, Analyzer& analyzer) {
  const Analyzer::Scope scope(analyzer);
  AssumeAll(part.coordinates, part.conditions, analyzer);
  return absl::c_all_of(whole.Holds(part.Point()), [&](const Expr& needed) {
    return IsTrue(Simplify(needed, analyzer)) ||
           absl::c_any_of(part.conditions,
                          [&](const Expr& known) { return StructurallyEqual(known, needed); });
  });
}

}  // namespace tenon
