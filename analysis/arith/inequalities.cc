#include "tenon/analysis/arith/inequalities.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <map>
#include <numeric>
#include <optional>
#include <tuple>
#include <utility>

#include "absl/algorithm/container.h"
#include "tenon/analysis/arith/interval.h"
#include "tenon/ir/equality.h"
#include "tenon/ir/expr.h"

namespace tenon {
namespace {

constexpr size_t kMaxRows = 400;

// The coefficients of each unknown, mapped to the constant: row . x + constant >= 0.
// Ordered, so that giving up does not depend on a hash seed.
using Row = std::vector<int64_t>;
using Rows = std::map<Row, int64_t>;

// Returns false if the inequality can never hold.
bool AddRow(Rows& rows, Row row, int64_t constant) {
  int64_t gcd = 0;
  for (const int64_t coefficient : row) gcd = std::gcd(gcd, coefficient);
  if (gcd == 0) return constant >= 0;
  for (int64_t& coefficient : row) coefficient /= gcd;
  constant = FloorQuotient(constant, gcd);
  int64_t& tightest = rows.try_emplace(std::move(row), constant).first->second;
  tightest = std::min(tightest, constant);
  return true;
}

// Small coefficients go first, as they lose nothing about the integers; then the fewest new rows.
std::optional<size_t> PickUnknown(const Rows& rows) {
  std::optional<size_t> best;
  std::pair<int64_t, int64_t> best_cost;
  for (size_t unknown = 0; !rows.empty() && unknown < rows.begin()->first.size(); ++unknown) {
    int64_t largest = 0;
    int64_t lower = 0;
    int64_t upper = 0;
    for (const auto& [row, constant] : rows) {
      largest = std::max(largest, std::abs(row[unknown]));
      lower += row[unknown] > 0;
      upper += row[unknown] < 0;
    }
    const std::pair<int64_t, int64_t> cost = {largest, lower * upper - lower - upper};
    if (largest > 0 && (!best || cost < best_cost))
      std::tie(best, best_cost) = std::pair(unknown, cost);
  }
  return best;
}

std::optional<int64_t> Combine(int64_t a, int64_t x, int64_t b, int64_t y) {
  const __int128 sum = static_cast<__int128>(a) * x + static_cast<__int128>(b) * y;
  if (sum <= INT64_MIN || sum >= INT64_MAX) return std::nullopt;
  return static_cast<int64_t>(sum);
}

// Returns false on a contradiction. A row that overflows is dropped, which only weakens the rest.
bool Eliminate(Rows& rows, size_t unknown) {
  Rows kept;
  for (const auto& [lower, lower_constant] : rows) {
    if (lower[unknown] == 0) AddRow(kept, lower, lower_constant);
    if (lower[unknown] <= 0) continue;
    for (const auto& [upper, upper_constant] : rows) {
      if (upper[unknown] >= 0) continue;
      std::optional<int64_t> constant =
          Combine(-upper[unknown], lower_constant, lower[unknown], upper_constant);
      Row sum(lower.size());
      for (size_t i = 0; i < sum.size() && constant; ++i) {
        const std::optional<int64_t> coefficient =
            Combine(-upper[unknown], lower[i], lower[unknown], upper[i]);
        sum[i] = coefficient.value_or(0);
        if (!coefficient) constant.reset();
      }
      if (constant && !AddRow(kept, std::move(sum), *constant)) return false;
    }
  }
  rows = std::move(kept);
  return true;
}

}  // namespace

bool AreContradictory(const std::vector<AffineForm>& nonnegative) {
  std::vector<Expr> atoms;
  const auto column = [&](const Expr& atom) {
    auto found = absl::c_find_if(atoms, [&](const Expr& a) { return StructurallyEqual(a, atom); });
    if (found == atoms.end()) found = atoms.insert(found, atom);
    return found - atoms.begin();
  };
  for (const AffineForm& form : nonnegative) {
    for (const AffineForm::Term& term : form.terms()) column(term.atom);
  }
  Rows rows;
  for (const AffineForm& form : nonnegative) {
    Row row(atoms.size());
    for (const auto& [atom, coefficient] : form.terms()) row[column(atom)] = coefficient;
    if (form.valid() && !AddRow(rows, std::move(row), form.constant())) return true;
  }
  while (rows.size() <= kMaxRows) {
    const std::optional<size_t> unknown = PickUnknown(rows);
    if (!unknown) break;
    if (!Eliminate(rows, *unknown)) return true;
  }
  return false;
}

}  // namespace tenon
