#include "tenon/analysis/arith/example.h"

#include <algorithm>
#include <cstddef>
#include <iterator>
#include <utility>

#include "absl/algorithm/container.h"
#include "absl/functional/function_ref.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "tenon/analysis/arith/affine_form.h"
#include "tenon/analysis/arith/interval.h"
#include "tenon/analysis/arith/simplifier.h"
#include "tenon/ir/build.h"
#include "tenon/ir/operation.h"
#include "tenon/ir/visit.h"

namespace tenon {
namespace {

// Bisections in one search. More would find more examples, but slow down every search that fails.
constexpr int kMaxSteps = 5000;

class Search {
 public:
  Search(std::vector<Var> vars, Analyzer& analyzer) : vars_(std::move(vars)), analyzer_(analyzer) {}

  Example Run(const std::vector<Expr>& conditions) {
    if (AssignFrom(0, conditions)) return {Example::kFound, values_};
    return {is_complete_ ? Example::kNone : Example::kGaveUp};
  }

 private:
  // Gives values to the variables from `next` on.
  bool AssignFrom(size_t next, const std::vector<Expr>& before) {
    std::vector<Expr> conditions;
    for (const Expr& condition : before) {
      const Expr now = Substitute(condition, values_);
      const Expr simple = now == condition && next > 0 ? now : Simplify(now, analyzer_);
      if (IsFalse(simple)) return false;
      if (!IsTrue(simple)) conditions.push_back(simple);
    }
    if (next == vars_.size()) {
      is_complete_ &= conditions.empty();
      return conditions.empty();
    }
    const Var& var = vars_[next];
    const Interval bounds = Given(conditions, [&] { return analyzer_.BoundsOf(var); });
    const auto attempt = [&](int64_t value) {
      values_[var] = IntConstant(var.type(), value);
      if (AssignFrom(next + 1, conditions)) return true;
      values_.erase(var);
      return false;
    };
    // No condition depends on this variable, so one value is as good as any other.
    if (!Mentions(conditions, var)) return attempt(std::clamp<int64_t>(0, bounds.low, bounds.high));
    is_complete_ &= bounds.low >= -kMaxSize && bounds.high <= kMaxSize;
    return Bisect(var, {std::max<int64_t>(bounds.low, 0), std::min(bounds.high, kMaxSize)},
                  conditions, attempt) ||
           Bisect(var, {std::max(bounds.low, -kMaxSize), std::min<int64_t>(bounds.high, -1)},
                  conditions, attempt);
  }

  template <class Question>
  std::invoke_result_t<Question> Given(const std::vector<Expr>& conditions, Question question) {
    const Analyzer::Scope scope(analyzer_);
    AssumeAll({}, conditions, analyzer_);
    return question();
  }

  bool Bisect(const Var& var, const Interval& part, const std::vector<Expr>& conditions,
              absl::FunctionRef<bool(int64_t)> attempt) {
    if (part.low > part.high) return false;
    is_complete_ &= ++steps_ <= kMaxSteps;
    if (steps_ > kMaxSteps) return false;
    if (part.low == part.high) return attempt(part.low);
    const auto is_ruled_out = [&] {
      return analyzer_.RulesOut({AffineForm(var) + -part.low, AffineForm(var) * -1 + part.high});
    };
    if (Given(conditions, is_ruled_out)) return false;
    const int64_t middle = part.low + (part.high - part.low) / 2;
    return Bisect(var, {part.low, middle}, conditions, attempt) ||
           Bisect(var, {middle + 1, part.high}, conditions, attempt);
  }

  std::vector<Var> vars_;
  Analyzer& analyzer_;
  VarMap values_;
  int steps_ = 0;
  bool is_complete_ = true;
};

}  // namespace

int64_t Example::ValueOf(const Expr& expr) const {
  Analyzer analyzer;
  return AsInt(Simplify(Substitute(expr, values), analyzer)).value_or(0);
}

std::string Example::Describe(const std::vector<Var>& vars) const {
  std::vector<std::string> parts;
  for (const Var& var : vars) {
    if (values.contains(var)) parts.push_back(absl::StrCat(var.name(), " = ", ValueOf(var)));
  }
  return absl::StrJoin(parts, ", ");
}

Example FindExample(const std::vector<Varying>& loops, const std::vector<Expr>& conditions,
                    Analyzer& analyzer, const std::vector<Expr>& wanted) {
  std::vector<Expr> all;
  std::vector<Var> vars;
  const auto add = [&](const Expr& expr) {
    for (const Var& var : VarsOf(expr)) {
      if (!absl::c_linear_search(vars, var)) vars.push_back(var);
    }
  };
  for (const auto& [var, range] : loops) {
    if (!range.min) return {};
    all.insert(all.end(), {Le(range.min, var), Lt(var, range.min + range.extent)});
  }
  absl::c_copy(conditions, std::back_inserter(all));
  absl::c_for_each(all, add);
  absl::c_for_each(wanted, add);
  // Sizes first, since the loops' ranges follow from them.
  absl::c_stable_partition(vars, [&](const Var& var) {
    return absl::c_none_of(loops, [&](const Varying& loop) { return loop.var == var; });
  });
  const auto is_countable = [](const Var& var) {
    return var.type().is_integer() || var.type().is_bool();
  };
  if (!ArePure(all) || !ArePure(wanted) || !absl::c_all_of(vars, is_countable)) return {};
  return Search(std::move(vars), analyzer).Run(all);
}

}  // namespace tenon
