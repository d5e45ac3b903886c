#ifndef TENON_ANALYSIS_ARITH_IMAGE_H_
#define TENON_ANALYSIS_ARITH_IMAGE_H_

#include <optional>
#include <vector>

#include "tenon/analysis/arith/analyzer.h"
#include "tenon/analysis/arith/relax.h"
#include "tenon/ir/expr.h"
#include "tenon/ir/rewrite.h"

namespace tenon {

// The exact set of tuples that some indices take as their loops run: the points of a box that
// satisfy some conditions. It is found by undoing splits and fusions.
//
//   for a in 3, b in 4, if 4a + b < 10:         x in [0, 10), y in [0, 2), where
//     for c in 2: (4a + b, c)             =>    a = x // 4, b = x % 4, c = y
struct Image {
  std::vector<Varying> coordinates;
  std::vector<Expr> conditions;
  // One iteration that gives a point, in terms of its coordinates.
  VarMap iteration;
  // Whether no other iteration gives the same point.
  bool is_one_to_one = true;

  // The substitution of `point` for the coordinates' variables.
  VarMap At(const std::vector<Expr>& point) const;
  // The conditions under which `point` is in the image.
  std::vector<Expr> Holds(const std::vector<Expr>& point) const;
  std::vector<Expr> Point() const;
};

// Null if the image cannot be described exactly. Requires: int64 indices and loops.
std::optional<Image> ImageOf(const std::vector<Expr>& indices, const std::vector<Varying>& loops,
                             const std::vector<Expr>& conditions, Analyzer& analyzer);

// Whether every point of `part` is proved to be in `whole`.
bool Includes(const Image& whole, const Image& part, Analyzer& analyzer);

}  // namespace tenon

#endif  // TENON_ANALYSIS_ARITH_IMAGE_H_
