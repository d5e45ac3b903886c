#include "tenon/analysis/arith/inequalities.h"

#include <algorithm>
#include <numeric>
#include <optional>
#include <tuple>

#include "absl/algorithm/container.h"
#include "absl/container/inlined_vector.h"
#include "tenon/analysis/arith/interval.h"
#include "tenon/ir/equality.h"
#include "tenon/ir/expr.h"
#include "tenon/support/lists.h"

namespace tenon {
namespace {

// Each step can square the number of rows, so this trades hard proofs for bounded time.
constexpr size_t kMaxRows = 400;
// The cache of answers is emptied at this size, which trades repeated work for memory.
constexpr size_t kMaxAnswers = 4096;
// Gathering a row from the IR takes this many times as long as one step of elimination.
constexpr int64_t kWorkToGatherRow = 4;

// The unknowns that a row has, in order, each with its coefficient.
using Terms = absl::InlinedVector<std::pair<int64_t, int64_t>, 4>;

// terms . x + constant >= 0
struct Row {
  Terms terms;
  int64_t constant;
};

// The tightest constant for each left side.
using Rows = absl::flat_hash_map<Terms, int64_t>;

// Rounds the row to the integers. Returns false if it can never hold.
bool AddRow(Rows& rows, Row row) {
  int64_t gcd = 0;
  for (const auto& [unknown, coefficient] : row.terms)
    gcd = gcd == 1 ? 1 : std::gcd(gcd, coefficient);
  if (gcd == 0) return row.constant >= 0;
  if (gcd > 1) {
    for (auto& [unknown, coefficient] : row.terms) coefficient /= gcd;
    row.constant = FloorQuotient(row.constant, gcd);
  }
  int64_t& tightest = rows.try_emplace(std::move(row.terms), row.constant).first->second;
  tightest = std::min(tightest, row.constant);
  return true;
}

// Prefers small coefficients, whose elimination loses least about the integers, and then the
// unknown that makes the fewest new rows.
// Requires: there is a row.
int64_t PickUnknown(const Rows& rows, size_t unknowns) {
  struct Uses {
    int64_t largest = 0;
    int64_t lower = 0;
    int64_t upper = 0;
  };
  absl::InlinedVector<Uses, 16> uses(unknowns);
  for (const auto& [terms, constant] : rows) {
    for (const auto& [unknown, coefficient] : terms) {
      uses[unknown].largest = std::max(uses[unknown].largest, std::abs(coefficient));
      ++(coefficient > 0 ? uses[unknown].lower : uses[unknown].upper);
    }
  }
  const auto cost = [](const Uses& each) {
    return std::tuple(each.largest == 0, each.largest,
                      each.lower * each.upper - each.lower - each.upper);
  };
  return absl::c_min_element(uses,
                             [&](const Uses& a, const Uses& b) { return cost(a) < cost(b); }) -
         uses.begin();
}

// a * x + b * y. Null if that overflows.
std::optional<Row> Combine(int64_t a, const Row& x, int64_t b, const Row& y) {
  bool fits = true;
  const auto sum = [&](int64_t from_x, int64_t from_y) {
    const __int128 result = static_cast<__int128>(a) * from_x + static_cast<__int128>(b) * from_y;
    fits &= result > INT64_MIN && result < INT64_MAX;
    return static_cast<int64_t>(result);
  };
  Row row{{}, sum(x.constant, y.constant)};
  for (size_t i = 0, j = 0; i < x.terms.size() || j < y.terms.size();) {
    const int64_t in_x = i < x.terms.size() ? x.terms[i].first : INT64_MAX;
    const int64_t in_y = j < y.terms.size() ? y.terms[j].first : INT64_MAX;
    const int64_t from_x = in_x <= in_y ? x.terms[i++].second : 0;
    const int64_t from_y = in_y <= in_x ? y.terms[j++].second : 0;
    if (const int64_t coefficient = sum(from_x, from_y))
      row.terms.emplace_back(std::min(in_x, in_y), coefficient);
  }
  return fits ? std::optional(std::move(row)) : std::nullopt;
}

// Returns false on a contradiction. A row that overflows is dropped, which only weakens the rest.
bool Eliminate(Rows& rows, int64_t unknown, int64_t& work) {
  std::vector<std::pair<int64_t, Row>> lower;
  std::vector<std::pair<int64_t, Row>> upper;
  absl::erase_if(rows, [&](const auto& row) {
    const auto term =
        absl::c_find_if(row.first, [&](const auto& each) { return each.first == unknown; });
    if (term == row.first.end()) return false;
    (term->second > 0 ? lower : upper).push_back({std::abs(term->second), {row.first, row.second}});
    return true;
  });
  work += rows.size() / 4 + (lower.size() + 1) * (upper.size() + 1);
  for (const auto& [below, low] : lower) {
    for (const auto& [above, high] : upper) {
      std::optional<Row> row = Combine(above, low, below, high);
      if (row && !AddRow(rows, *std::move(row))) return false;
    }
  }
  return true;
}

bool HasNoSolution(const Rows& system, std::span<const std::pair<Row, Row>> choices,
                   size_t unknowns, int64_t& work) {
  for (Rows rows = system; !rows.empty() && rows.size() <= kMaxRows;) {
    if (!Eliminate(rows, PickUnknown(rows, unknowns), work)) return true;
  }
  if (choices.empty()) return false;
  const auto is_ruled_out = [&](const Row& side) {
    Rows rows = system;
    return !AddRow(rows, side) || HasNoSolution(rows, choices.subspan(1), unknowns, work);
  };
  return is_ruled_out(choices[0].first) && is_ruled_out(choices[0].second);
}

// Turns forms into rows, and serializes the rows as `key`, under which the answer is cached.
class RowMaker {
 public:
  Row Make(const AffineForm& form) {
    // A form that is not valid says nothing, like 0 >= 0.
    Row row{{}, form.valid() ? form.constant() : 0};
    for (size_t n = 0; form.valid() && n < form.terms().size(); ++n)
      row.terms.emplace_back(NumberOf(form.terms()[n].atom), form.terms()[n].coefficient);
    absl::c_sort(row.terms);
    key.insert(key.end(), {std::ssize(row.terms), row.constant});
    for (const auto& [unknown, coefficient] : row.terms)
      key.insert(key.end(), {unknown, coefficient});
    return row;
  }

  size_t unknowns() const { return atoms_.size(); }

  std::vector<int64_t> key;

 private:
  int64_t NumberOf(const Expr& atom) {
    auto found = absl::c_find(atoms_, atom);
    if (found == atoms_.end())
      found = absl::c_find_if(atoms_,
                              [&](const Expr& known) { return StructurallyEqual(known, atom); });
    if (found == atoms_.end()) found = atoms_.insert(found, atom);
    return found - atoms_.begin();
  }

  std::vector<Expr> atoms_;
};

}  // namespace

bool InequalitySolver::AreContradictory(const std::vector<AffineForm>& nonnegative,
                                        std::span<const Choice> choices) {
  if (!has_work_left()) return false;
  RowMaker maker;
  std::vector<Row> rows =
      Map(nonnegative, [&](const AffineForm& form) { return maker.Make(form); });
  std::vector<std::pair<Row, Row>> sides;
  for (const auto& [first, second] : choices)
    sides.push_back({maker.Make(first), maker.Make(second)});
  maker.key.push_back(sides.size());

  int64_t work = kWorkToGatherRow * rows.size();
  if (answers_.size() >= kMaxAnswers) answers_.clear();
  const auto [answer, is_new] = answers_.try_emplace(std::move(maker.key));
  if (is_new) {
    Rows system;
    answer->second = !absl::c_all_of(rows, [&](const Row& row) { return AddRow(system, row); }) ||
                     HasNoSolution(system, sides, maker.unknowns(), work);
  }
  work_left_ -= work;
  return answer->second;
}

void InequalitySolver::Allow(int64_t work, int64_t most_saved) {
  work_left_ = std::min(work_left_, most_saved - work) + work;
}

}  // namespace tenon
