#include "tenon/te/reducer_laws.h"

#include <algorithm>
#include <random>
#include <string>
#include <string_view>

#include "absl/algorithm/container.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "tenon/analysis/arith/analyzer.h"
#include "tenon/analysis/arith/simplifier.h"
#include "tenon/ir/build.h"
#include "tenon/ir/data_type.h"
#include "tenon/ir/rewrite.h"
#include "tenon/ir/scalar.h"
#include "tenon/support/diagnostic.h"
#include "tenon/support/lists.h"
#include "tenon/support/try.h"

namespace tenon::te {
namespace {

using Tuple = std::vector<Expr>;

// More trials catch rarer violations of a law, and make each RFactor slower.
constexpr int kTrials = 200;
// Every other trial has larger values, which show a reducer that saturates.
constexpr int kLarge = 41;

// Works out a reducer on constants.
class Trial {
 public:
  explicit Trial(const ReduceClause& reduce) : reduce_(reduce) {}

  Tuple Combine(const Tuple& so_far, const Tuple& next) {
    VarMap values;
    for (size_t i = 0; i < so_far.size(); ++i) {
      values[reduce_.so_far[i]] = so_far[i];
      values[reduce_.next[i]] = next[i];
    }
    return Map(reduce_.combined,
               [&](const Expr& value) { return Simplify(Substitute(value, values), analyzer_); });
  }

  // A random term, drawn from so few values that ties are common. It is multiplied by `scale`,
  // except in a float type so narrow that a product would overflow.
  Tuple Term(const std::vector<Expr>& sources, int scale) {
    Tuple term;
    for (const Expr& source : sources) {
      const DataType type = source.type();
      const int drawn = static_cast<int>(random_() % 8);
      const int number = type.is_bool()
                             ? drawn % 2
                             : (drawn - 3) * (type.is_float() && type.bits < 32 ? 1 : scale);
      term.push_back(source.As<Constant>() ? source : IntConstant(type, number));
    }
    return term;
  }

 private:
  const ReduceClause& reduce_;
  Analyzer analyzer_;
  std::mt19937 random_{1};
};

bool IsClose(const Expr& a, const Expr& b) {
  const Scalar& x = a.As<Constant>()->value;
  const Scalar& y = b.As<Constant>()->value;
  if (x == y || !a.type().is_float()) return x == y;
  const double rounding = std::ldexp(16.0, -SignificandBits(a.type()));
  return std::abs(x.ToDouble() - y.ToDouble()) <=
         rounding * ((a.type().bits < 32 ? 1 : kLarge) +
                     std::min(std::abs(x.ToDouble()), std::abs(y.ToDouble())));
}

std::string Spelling(const Tuple& tuple) {
  const auto print = [](const Expr& value) { return value.As<Constant>()->value.ToString(); };
  const std::string text = absl::StrJoin(Map(tuple, print), ", ");
  return tuple.size() == 1 ? text : absl::StrCat("(", text, ")");
}

absl::Status Compare(const Tuple& left, const Tuple& right, std::string_view problem,
                     const std::vector<Tuple>& terms) {
  const auto is_constant = [](const Expr& value) { return value.As<Constant>() != nullptr; };
  if (!absl::c_all_of(left, is_constant) || !absl::c_all_of(right, is_constant))
    return Refusal("its reducer uses more than its operands, so it cannot be checked");
  if (absl::c_equal(left, right, IsClose)) return absl::OkStatus();
  return Refusal("its reducer ", problem, ": ", absl::StrJoin(Map(terms, Spelling), ", "),
                 " give(s) both ", Spelling(left), " and ", Spelling(right));
}

}  // namespace

absl::Status CheckReducerLaws(const ReduceClause& reduce, const std::vector<Expr>& sources) {
  Trial trial(reduce);
  const Tuple& identity = reduce.identity;
  for (int i = 0; i < kTrials; ++i) {
    const Tuple a = trial.Term(sources, i % 2 == 0 ? 1 : kLarge);
    const Tuple b = trial.Term(sources, i % 2 == 0 ? 1 : kLarge);
    const Tuple c = trial.Term(sources, i % 2 == 0 ? 1 : kLarge);
    // Each term is combined with the identity first, as it would be in a partial result.
    const Tuple just_a = trial.Combine(identity, a);
    const Tuple just_b = trial.Combine(identity, b);
    const Tuple both = trial.Combine(just_a, b);
    TENON_TRY(Compare(both, trial.Combine(just_b, a), "is not commutative", {a, b}));
    TENON_TRY(Compare(trial.Combine(both, c), trial.Combine(just_a, trial.Combine(just_b, c)),
                      "is not associative", {a, b, c}));
    TENON_TRY(Compare(just_a, trial.Combine(just_a, identity), "is changed by its identity", {a}));
    TENON_TRY(Compare(just_a, trial.Combine(trial.Combine(identity, identity), a),
                      "is changed by its identity", {a}));
  }
  return absl::OkStatus();
}

}  // namespace tenon::te
