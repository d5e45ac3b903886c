#include "tenon/analysis/bounds.h"

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>

#include "absl/algorithm/container.h"
#include "absl/container/flat_hash_set.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "tenon/analysis/arith/affine_form.h"
#include "tenon/analysis/arith/analyzer.h"
#include "tenon/analysis/arith/example.h"
#include "tenon/analysis/arith/relax.h"
#include "tenon/analysis/dependence/accesses.h"
#include "tenon/analysis/dependence/probes.h"
#include "tenon/analysis/verify/in_range.h"
#include "tenon/analysis/verify/touches.h"
#include "tenon/ir/build.h"
#include "tenon/ir/data_type.h"
#include "tenon/ir/equality.h"
#include "tenon/ir/expr.h"
#include "tenon/ir/rewrite.h"
#include "tenon/ir/span.h"
#include "tenon/ir/visit.h"
#include "tenon/support/diagnostic.h"
#include "tenon/support/try.h"

namespace tenon {
namespace {

// The claim to prove: `0 <= index < extent` wherever `touch` happens.
struct Obligation {
  Stmt stmt;
  Touch touch;
  Expr index;
  Expr extent;
  std::string subject;  // What an error calls the extent.
};

const void* IdentityOf(const Stmt& stmt) {
  return stmt.Match([](const auto& node) -> const void* { return &node; });
}

class ObligationFinder {
 public:
  explicit ObligationFinder(const PrimFunc& func) {
    for (const Param& param : func.params) {
      if (param.buffer) owners_[param.buffer->data] = param.buffer;
    }
    sites = probes_.Locate(WithProbes(func.body));
  }

  std::vector<Obligation> obligations;
  std::vector<Access> sites;  // For each obligation: its index, extent and context.

 private:
  Stmt WithProbes(const Stmt& stmt) {
    if (const auto* allocate = stmt.As<Allocate>())
      owners_[allocate->buffer->data] = allocate->buffer;
    if (const auto* let = stmt.As<LetStmt>();
        let != nullptr && owners_.contains(Var::From(let->value)))
      owners_[let->var] = Buffer(owners_.at(Var::From(let->value)));
    std::vector<Stmt> probed;
    for (const Touch& touch : TouchesOf(stmt)) {
      const auto add = [&](const Expr& index, const Expr& extent, std::string subject) {
        obligations.push_back({stmt, touch, index, CastTo(kInt64, extent), std::move(subject)});
        probed.push_back(probes_.Make({index, obligations.back().extent}, touch.guard));
      };
      for (size_t d = 0; touch.buffer && d < touch.indices.size(); ++d)
        add(touch.indices[d], touch.buffer->shape[d],
            touch.indices.size() == 1 ? "the extent" : absl::StrCat("the extent of dimension ", d));
      const auto owner = owners_.find(touch.data);
      if (owner == owners_.end() || owner->second == touch.buffer) continue;
      const auto in_units = [&](const Expr& count) {
        return FloorDiv(count * owner->second->dtype.bytes(), Index(touch.unit.bytes()));
      };
      const Expr start = in_units(OffsetOf(owner->second, {}));
      add((touch.buffer ? OffsetOf(touch.buffer, touch.indices) : touch.indices[0]) - start,
          in_units(LengthOf(owner->second)) - start,
          absl::StrCat("the length of '", owner->second->name, "'"));
    }
    probed.push_back(MapChildren(stmt, [&](const Stmt& child) { return WithProbes(child); }));
    return Seq(probed);
  }

  Probes probes_;
  absl::flat_hash_map<Var, Buffer> owners_;
};

std::string ErrorText(const Obligation& obligation, std::string_view when, std::string_view index,
                      std::string_view extent) {
  return absl::StrCat(absl::StrReplaceAll(Spelling(obligation.touch), {{"{}", "{ }"}}),
                      " is out of bounds", when, ": the index is ", index, ", and ",
                      obligation.subject, " is ", extent);
}

void AddCheck(std::vector<Stmt>& checks, const Obligation& obligation, const Expr& when,
              const Expr& holds, const Expr& index, const Expr& extent) {
  const Expr condition = IsTrue(when) ? holds : Or(Negated(when), holds);
  const auto is_same = [&](const Stmt& check) {
    return StructurallyEqual(check.As<Assert>()->condition, condition);
  };
  if (absl::c_any_of(checks, is_same)) return;
  // An assertion evaluates its values only when it fails, so `when` guards their loads too.
  checks.emplace_back(Assert{condition, ErrorText(obligation, "", "{}", "{}"), {index, extent}},
                      obligation.touch.span);
}

bool HasTermFromArgument(const PrimFunc& func, const Expr& index) {
  const AffineForm form = Analyzer().WrappingFormOf(index);
  return form.valid() && absl::c_any_of(form.terms(), [&](const AffineForm::Term& term) {
           const auto* cast = term.atom.As<Cast>();
           const auto* load = (cast != nullptr ? cast->value : term.atom).As<BufferLoad>();
           return load != nullptr && absl::c_any_of(func.params, [&](const Param& param) {
                    return param.buffer == load->buffer;
                  });
         });
}

bool DependsOnData(const Access& site) {
  return !IsPure(site.indices[0]) || !absl::c_all_of(site.loops, HasPureRange);
}

absl::StatusOr<BoundsChecks> Check(const PrimFunc& func, bool just_gathers) {
  Analyzer analyzer(func);
  const ObligationFinder finder(func);
  BoundsChecks checks;
  Findings errors;
  absl::flat_hash_set<std::pair<std::string, uint32_t>> reported;
  for (size_t i = 0; i < finder.sites.size(); ++i) {
    const Obligation& obligation = finder.obligations[i];
    const Access& site = finder.sites[i];
    const Expr& index = site.indices[0];
    const Expr& extent = site.indices[1];
    if (just_gathers && !DependsOnData(site)) continue;
    const RangeVerdict verdict = DecideInRange(site, index, extent, analyzer);
    const Example& example = verdict.example;
    for (const auto& [when, worst, holds] : verdict.worst_cases)
      AddCheck(checks.at_entry, obligation, when, holds, worst, extent);
    if (verdict.outcome == RangeVerdict::kUnknown) {
      checks.are_all_gathers &= HasTermFromArgument(func, index);
      AddCheck(checks.in_place[IdentityOf(obligation.stmt)], obligation, obligation.touch.guard,
               And(Le(Index(0), obligation.index), Lt(obligation.index, obligation.extent)),
               obligation.index, obligation.extent);
    } else if (verdict.outcome == RangeVerdict::kRefuted &&
               reported.emplace(Spelling(obligation.touch), obligation.touch.span.begin).second) {
      errors.Add(ErrorAt(
          obligation.touch.span,
          ErrorText(obligation, When(example, {extent, index}),
                    absl::StrCat(example.ValueOf(index)), absl::StrCat(example.ValueOf(extent))),
          Contains<Select>(obligation.stmt)
              ? "T.Select evaluates both sides; T.if_then_else can guard a load"
              : ""));
    }
  }
  TENON_TRY(errors.status());
  return checks;
}

}  // namespace

std::vector<Stmt> BoundsChecks::Before(const Stmt& stmt) const {
  const auto found = in_place.find(IdentityOf(stmt));
  return found == in_place.end() ? std::vector<Stmt>() : found->second;
}

absl::StatusOr<BoundsChecks> CheckBounds(const PrimFunc& func) {
  return Check(func, /*just_gathers=*/false);
}

absl::StatusOr<BoundsChecks> CheckBoundsOfGathers(const PrimFunc& func) {
  return Check(func, /*just_gathers=*/true);
}

}  // namespace tenon
