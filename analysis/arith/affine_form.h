#ifndef TENON_ANALYSIS_ARITH_AFFINE_FORM_H_
#define TENON_ANALYSIS_ARITH_AFFINE_FORM_H_

#include <cstdint>
#include <utility>
#include <vector>

#include "tenon/ir/data_type.h"
#include "tenon/ir/expr.h"

namespace tenon {

// A constant plus multiples of atoms, over the unbounded integers. An atom is
// any integer expression that is not itself a sum; equal atoms are merged.
class AffineForm {
 public:
  struct Term {
    Expr atom;
    int64_t coefficient;
  };

  AffineForm() = default;
  explicit AffineForm(int64_t constant) { *this += constant; }
  explicit AffineForm(Expr atom) : terms_{{std::move(atom), 1}} {}

  const std::vector<Term>& terms() const { return terms_; }
  int64_t constant() const { return constant_; }
  bool is_constant() const { return terms_.empty(); }
  // False once a number has grown too large to track; the form then means nothing.
  bool valid() const { return valid_; }

  int64_t CoefficientOf(const Expr& atom) const;
  // The greatest common divisor of the coefficients, or 0 for a constant.
  int64_t Gcd() const;

  AffineForm& operator+=(int64_t constant);
  // Adds `factor` times `other`.
  AffineForm& Add(const AffineForm& other, int64_t factor = 1);

  // The forms q and r with *this == divisor * q + r, where no coefficient of r
  // is a multiple of `divisor` and its constant is in [0, divisor).
  std::pair<AffineForm, AffineForm> DivideBy(int64_t divisor) const;

  // Larger multiples first, the constant last. Equal to the form modulo the type's range.
  Expr ToExpr(DataType type) const;

 private:
  int64_t Checked(int64_t a, int64_t factor, int64_t b);

  std::vector<Term> terms_;
  int64_t constant_ = 0;
  bool valid_ = true;
};

AffineForm operator+(AffineForm a, const AffineForm& b);
AffineForm operator-(AffineForm a, const AffineForm& b);
AffineForm operator+(AffineForm a, int64_t b);
AffineForm operator*(const AffineForm& a, int64_t factor);

}  // namespace tenon

#endif  // TENON_ANALYSIS_ARITH_AFFINE_FORM_H_
