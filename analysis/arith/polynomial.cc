#include "tenon/analysis/arith/polynomial.h"

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "tenon/ir/build.h"
#include "tenon/ir/equality.h"
#include "tenon/ir/operation.h"
#include "tenon/support/lists.h"

namespace tenon {
namespace {

// Multiplying out can double the terms with each factor, so a larger product is left as an atom.
constexpr size_t kMaxTerms = 256;

// A coefficient, which wraps as int64 does, for each sorted list of atoms' numbers.
using Polynomial = std::map<std::vector<size_t>, uint64_t>;

Polynomial Plus(Polynomial a, const Polynomial& b, int64_t scale) {
  for (const auto& [atoms, coefficient] : b) a[atoms] += coefficient * scale;
  std::erase_if(a, [](const auto& term) { return term.second == 0; });
  return a;
}

class Expander {
 public:
  Polynomial Expand(const Expr& expr) {
    if (const std::optional<int64_t> value = AsInt(expr)) return Plus({}, {{{}, 1}}, *value);
    const auto* binary = expr.As<Binary>();
    if (binary == nullptr) return Atom(expr);
    const Polynomial a = Expand(binary->a);
    const Polynomial b = Expand(binary->b);
    switch (binary->op) {
      case BinaryOp::kAdd:
        return Plus(a, b, 1);
      case BinaryOp::kSub:
        return Plus(a, b, -1);
      case BinaryOp::kMul:
        return Times(a, b).value_or(Atom(expr));
      case BinaryOp::kFloorDiv:
        return Quotient(a, b);
      case BinaryOp::kFloorMod: {
        const std::optional<Polynomial> whole = Times(Quotient(a, b), b);
        return whole ? Plus(a, *whole, -1) : Atom(expr);
      }
      default:
        return Atom(expr);
    }
  }

 private:
  static std::optional<Polynomial> Times(const Polynomial& a, const Polynomial& b) {
    if (a.size() * b.size() > kMaxTerms) return std::nullopt;
    Polynomial product;
    for (const auto& [left, x] : a) {
      for (const auto& [right, y] : b) {
        std::vector<size_t> atoms = Joined(left, right);
        absl::c_sort(atoms);
        product[atoms] += x * y;
      }
    }
    return Plus(product, {}, 0);
  }

  Polynomial Atom(const Expr& expr) {
    const auto known = absl::c_find_if(
        others_, [&](const auto& other) { return StructurallyEqual(other.first, expr); });
    return {{{known != others_.end() ? known->second : others_.emplace_back(expr, atoms_++).second},
             1}};
  }

  Polynomial Quotient(const Polynomial& a, const Polynomial& b) {
    if (a.empty()) return {};
    return {{{quotients_.try_emplace({a, b}, atoms_++).first->second}, 1}};
  }

  size_t atoms_ = 0;
  std::vector<std::pair<Expr, size_t>> others_;
  std::map<std::pair<Polynomial, Polynomial>, size_t> quotients_;
};

}  // namespace

bool AreSamePolynomial(const Expr& a, const Expr& b) {
  Expander expander;
  return expander.Expand(a) == expander.Expand(b);
}

}  // namespace tenon
