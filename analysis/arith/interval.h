#ifndef TENON_ANALYSIS_ARITH_INTERVAL_H_
#define TENON_ANALYSIS_ARITH_INTERVAL_H_

#include <cstdint>
#include <limits>

#include "tenon/ir/data_type.h"

namespace tenon {

// The integers from `low` to `high`. The ends of int64 stand for infinities,
// and arithmetic saturates to them, so a bounded result is one that cannot overflow.
struct Interval {
  static constexpr int64_t kMinusInfinity = std::numeric_limits<int64_t>::min();
  static constexpr int64_t kInfinity = std::numeric_limits<int64_t>::max();

  int64_t low = kMinusInfinity;
  int64_t high = kInfinity;

  static Interval Point(int64_t value) { return {value, value}; }
  // Every value of an integer or bool type.
  static Interval OfType(DataType type);

  bool has_low() const { return low != kMinusInfinity; }
  bool has_high() const { return high != kInfinity; }
  bool FitsIn(DataType type) const;

  friend bool operator==(const Interval&, const Interval&) = default;
};

Interval operator+(const Interval& a, const Interval& b);
Interval operator*(const Interval& a, const Interval& b);
Interval Hull(const Interval& a, const Interval& b);
// Disjoint intervals arise only in code that never runs, and give `a`.
Interval Intersection(const Interval& a, const Interval& b);

// These follow the language: dividing by zero gives 0.
Interval FloorQuotients(const Interval& a, const Interval& b);
Interval FloorRemainders(const Interval& a, const Interval& b);

// Both require: b > 0.
int64_t FloorQuotient(int64_t a, int64_t b);
int64_t FloorRemainder(int64_t a, int64_t b);

}  // namespace tenon

#endif  // TENON_ANALYSIS_ARITH_INTERVAL_H_
