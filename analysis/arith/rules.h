#ifndef TENON_ANALYSIS_ARITH_RULES_H_
#define TENON_ANALYSIS_ARITH_RULES_H_

#include <cstdint>
#include <vector>

#include "tenon/ir/data_type.h"
#include "tenon/ir/expr.h"

namespace tenon {

// What must be known of a match before its rule may fire.
struct Condition {
  enum class Kind : uint8_t {
    kProved,   // `expr` is true.
    kBounded,  // The same, where intervals alone show it, which is cheaper.
    kExact,    // `expr` has the value it would have if its own operators did not wrap.
    kKnown,    // `expr` has one value, which the wildcard k then stands for.
    kNarrows,  // The cast in the pattern is to an integer type that is no wider.
  };

  Kind kind;
  Expr expr;
};

// A rewrite that keeps an expression's value. Its variables are wildcards, by name:
//
//   x, y, z, w   scalar integers       c, d, k   integer constants
//   p, q         scalar bools          a, b      values of any type, vectors too
//
// Vectors and casts in a pattern stand for any number of lanes and any type.
struct Rule {
  Expr before;
  Expr after;
  std::vector<Condition> conditions;
};

// Every rule of the simplifier, in the order it tries them, written out for values of
// `type` and casts to `cast_type`. rules_test.cc proves each one.
std::vector<Rule> SimplifierRules(DataType type, DataType cast_type);

}  // namespace tenon

#endif  // TENON_ANALYSIS_ARITH_RULES_H_
