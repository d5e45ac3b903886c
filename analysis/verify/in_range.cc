#include "tenon/analysis/verify/in_range.h"

#include <optional>
#include <ranges>
#include <utility>

#include "absl/algorithm/container.h"
#include "absl/strings/str_cat.h"
#include "tenon/analysis/arith/affine_form.h"
#include "tenon/analysis/arith/image.h"
#include "tenon/analysis/arith/relax.h"
#include "tenon/analysis/arith/simplifier.h"
#include "tenon/analysis/dependence/probes.h"
#include "tenon/ir/build.h"
#include "tenon/ir/equality.h"
#include "tenon/ir/rewrite.h"
#include "tenon/ir/stmt.h"
#include "tenon/ir/visit.h"

namespace tenon {
namespace {

// Replaces equal loads by one variable. That is sound because an Access's indices load only from
// memory that does not change.
class LoadNamer {
 public:
  Expr operator()(const Expr& expr) {
    return RewriteEach<BufferLoad>(expr, [&](const BufferLoad& /*load*/, const Expr& load) {
      auto known = absl::c_find_if(
          names_, [&](const auto& name) { return StructurallyEqual(name.first, load); });
      if (known == names_.end()) known = names_.emplace(known, load, Var("loaded", load.type()));
      return known->second;
    });
  }

 private:
  std::vector<std::pair<Expr, Expr>> names_;
};

class Decider {
 public:
  Decider(const Access& place, const Expr& index, const Expr& extent, Analyzer& analyzer)
      : loops_(place.loops),
        conditions_(place.conditions),
        is_exact_(IsExactlyKnown(place)),
        analyzer_(analyzer) {
    LoadNamer named;
    index_ = named(index);
    extent_ = named(extent);
    for (auto& [var, range] : loops_) {
      vars_.push_back(var);
      if (range.min) range = {named(range.min), named(range.extent)};
    }
  }

  RangeVerdict Run() {
    RangeVerdict verdict{RangeVerdict::kProved};
    for (const bool upper : {false, true}) {
      if (ProvesHere(Side(index_, upper)) || ProvesByExtreme(upper)) continue;
      if (!is_exact_) return {};
      const std::optional<RangeVerdict::WorstCase> worst = FindWorstCase(upper);
      if (worst && ProvesHere(worst->holds)) continue;
      const bool always_fails = ProvesHere(Negated(worst ? worst->holds : Side(index_, upper)));
      // A failure for one value of a size refutes nothing, so search only if no size matters.
      if (always_fails || (!worst && !DependsOnSizes())) {
        std::vector<Expr> fails = conditions_;
        fails.push_back(Negated(Side(index_, upper)));
        const Example example = FindExample(loops_, fails, analyzer_, {index_, extent_});
        if (example.outcome == Example::kNone) continue;
        if (example.outcome == Example::kFound &&
            (always_fails || example.values.size() == loops_.size()))
          return {RangeVerdict::kRefuted, example};
      }
      if (!worst) return {};
      verdict.outcome = RangeVerdict::kUpToTheSizes;
      verdict.worst_cases.push_back(*worst);
    }
    return verdict;
  }

 private:
  Expr Side(const Expr& index, bool upper) const {
    return upper ? Lt(index, extent_) : Le(Index(0), index);
  }

  bool DependsOnSizes() const {
    std::vector<Expr> parts = conditions_;
    parts.insert(parts.end(), {index_, extent_});
    for (const auto& [var, range] : loops_) parts.insert(parts.end(), {range.min, range.extent});
    const auto is_size = [&](const Var& var) {
      return !absl::c_linear_search(vars_, var) && analyzer_.BoundsOf(var).high >= INT32_MAX;
    };
    return absl::c_any_of(
        parts, [&](const Expr& part) { return part && absl::c_any_of(VarsOf(part), is_size); });
  }

  bool ProvesHere(const Expr& condition) const {
    const Analyzer::Scope scope(analyzer_);
    AssumeAll(loops_, conditions_, analyzer_);
    return analyzer_.Proves(condition) || IsTrue(Simplify(condition, analyzer_));
  }

  // Products of sizes are beyond elimination, but their extremes may cancel.
  bool ProvesByExtreme(bool upper) const {
    if (!is_exact_ || MentionsAny(extent_, vars_)) return false;
    const Expr end = Extreme(upper);
    if (!end) return false;
    const AffineForm form = analyzer_.WrappingFormOf(end);
    const Analyzer::Scope scope(analyzer_);
    AssumeAll(loops_, conditions_, analyzer_);
    return analyzer_.ProvesNonNegative(upper ? analyzer_.WrappingFormOf(extent_) - form + -1
                                             : form);
  }

  Expr Extreme(bool upper) const {
    const Extremes extremes = Relax(index_, loops_, conditions_, analyzer_);
    return upper ? extremes.high : extremes.low;
  }

  std::optional<RangeVerdict::WorstCase> FindWorstCase(bool upper) const {
    if (MentionsAny(extent_, vars_)) return std::nullopt;
    std::vector<Expr> happens;
    Expr end = EndOfImage(upper, happens);
    if (!end) end = AtCorner(upper, happens);
    if (!end) return std::nullopt;
    Expr when;
    for (const Expr& part : happens) {
      if (!ProvesHere(part)) return std::nullopt;
      when = And(when, part);
    }
    end = Simplify(end, analyzer_);
    return RangeVerdict::WorstCase{when ? Simplify(when, analyzer_) : BoolConstant(true), end,
                                   Simplify(Side(end, upper), analyzer_)};
  }

  // This and AtCorner return the index's extreme value on one side, or null, and set `happens` to
  // the conditions under which that value is reached.
  Expr EndOfImage(bool upper, std::vector<Expr>& happens) const {
    const std::optional<Image> image = ImageOf({index_}, loops_, conditions_, analyzer_);
    if (!image) return Expr();
    const Range& range = image->coordinates[0].range;
    const Expr end = upper ? range.min + range.extent - 1 : range.min;
    happens = image->Holds({end});
    return end;
  }

  Expr AtCorner(bool upper, std::vector<Expr>& happens) const {
    Expr corner = index_;
    happens = conditions_;
    for (const auto& [var, range] : std::views::reverse(loops_)) {
      const AffineForm form = analyzer_.WrappingFormOf(corner);
      const auto term = absl::c_find_if(
          form.terms(), [&](const AffineForm::Term& each) { return Mentions(each.atom, var); });
      const bool last =
          term == form.terms().end() ? Mentions(happens, var) : (term->coefficient > 0) == upper;
      const VarMap value = {{var, last ? range.min + range.extent - 1 : range.min}};
      corner = Substitute(corner, value);
      for (Expr& part : happens) part = Substitute(part, value);
      happens.push_back(Lt(Index(0), range.extent));
    }
    const Expr extreme = Extreme(upper);
    const bool is_extreme = extreme && IsInt(Simplify(extreme - corner, analyzer_), 0);
    return is_extreme || ProvesHere(upper ? Le(index_, corner) : Le(corner, index_)) ? corner
                                                                                     : Expr();
  }

  std::vector<Varying> loops_;
  std::vector<Expr> conditions_;
  bool is_exact_;
  Analyzer& analyzer_;
  std::vector<Var> vars_;
  Expr index_;
  Expr extent_;
};

}  // namespace

RangeVerdict DecideInRange(const Access& place, const Expr& index, const Expr& extent,
                           Analyzer& analyzer) {
  return Decider(place, index, extent, analyzer).Run();
}

std::string When(const Example& example, const std::vector<Expr>& exprs) {
  std::vector<Var> vars;
  for (const Expr& expr : exprs) {
    for (const Var& var : VarsOf(expr)) {
      if (!absl::c_linear_search(vars, var)) vars.push_back(var);
    }
  }
  return vars.empty() ? "" : absl::StrCat(" when ", example.Describe(vars));
}

}  // namespace tenon
