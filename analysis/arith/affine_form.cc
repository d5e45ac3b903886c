#include "tenon/analysis/arith/affine_form.h"

#include <cstdlib>
#include <numeric>

#include "absl/algorithm/container.h"
#include "tenon/analysis/arith/interval.h"
#include "tenon/ir/build.h"
#include "tenon/ir/equality.h"

namespace tenon {

namespace {

// Most atoms are variables, for which comparing identities is enough.
bool IsSameAtom(const Expr& a, const Expr& b) {
  return a == b || (!b.As<Variable>() && StructurallyEqual(a, b));
}

}  // namespace

// Returns a * factor + b.
int64_t AffineForm::Checked(int64_t a, int64_t factor, int64_t b) {
  constexpr int64_t kLimit = int64_t{1} << 62;
  const __int128 result = static_cast<__int128>(a) * factor + b;
  valid_ = valid_ && result > -kLimit && result < kLimit;
  return valid_ ? static_cast<int64_t>(result) : 1;
}

int64_t AffineForm::CoefficientOf(const Expr& atom) const {
  for (const Term& term : terms_) {
    if (IsSameAtom(term.atom, atom)) return term.coefficient;
  }
  return 0;
}

int64_t AffineForm::Gcd() const {
  int64_t gcd = 0;
  for (const Term& term : terms_) gcd = std::gcd(gcd, term.coefficient);
  return gcd;
}

AffineForm& AffineForm::operator+=(int64_t constant) {
  constant_ = Checked(constant, 1, constant_);
  return *this;
}

AffineForm& AffineForm::Add(const AffineForm& other, int64_t factor) {
  valid_ = valid_ && other.valid_;
  constant_ = Checked(other.constant_, factor, constant_);
  // The atoms of `other` are distinct, so only the original terms need searching. Long forms tend
  // to list their atoms in the same order, so the term after the last match is tried first.
  const size_t own = terms_.size();
  size_t next = 0;
  for (const Term& added : other.terms_) {
    const auto is_same = [&](const Term& term) { return IsSameAtom(term.atom, added.atom); };
    size_t n = next;
    if (n >= own || !is_same(terms_[n]))
      n = std::find_if(terms_.begin(), terms_.begin() + own, is_same) - terms_.begin();
    if (n == own) {
      terms_.push_back({added.atom, Checked(added.coefficient, factor, 0)});
    } else {
      terms_[n].coefficient = Checked(added.coefficient, factor, terms_[n].coefficient);
      next = n + 1;
    }
  }
  std::erase_if(terms_, [](const Term& term) { return term.coefficient == 0; });
  return *this;
}

std::pair<AffineForm, AffineForm> AffineForm::DivideBy(int64_t divisor) const {
  AffineForm quotient(FloorQuotient(constant_, divisor));
  AffineForm rest(FloorRemainder(constant_, divisor));
  for (const Term& term : terms_) {
    if (term.coefficient % divisor == 0) {
      quotient.terms_.push_back({term.atom, term.coefficient / divisor});
    } else {
      rest.terms_.push_back(term);
    }
  }
  return {quotient, rest};
}

Expr AffineForm::ToExpr(DataType type) const {
  std::vector<Term> ordered = terms_;
  const auto rank = [](const Term& t) {
    return std::pair(t.coefficient > 0, std::abs(t.coefficient));
  };
  absl::c_stable_sort(ordered, [&](const Term& a, const Term& b) { return rank(a) > rank(b); });
  const bool constant_first = ordered.empty() || ordered.front().coefficient < 0;
  Expr sum = IntConstant(type, constant_first ? constant_ : 0);
  for (const auto& [atom, coefficient] : ordered) {
    const Expr multiple = CastTo(type, atom) * std::abs(coefficient);
    sum = coefficient > 0 ? sum + multiple : sum - multiple;
  }
  return constant_first ? sum : constant_ < 0 ? sum - -constant_ : sum + constant_;
}

AffineForm operator+(AffineForm a, const AffineForm& b) { return a.Add(b); }
AffineForm operator-(AffineForm a, const AffineForm& b) { return a.Add(b, -1); }
AffineForm operator+(AffineForm a, int64_t b) { return a += b; }
AffineForm operator*(const AffineForm& a, int64_t factor) { return AffineForm().Add(a, factor); }

}  // namespace tenon
