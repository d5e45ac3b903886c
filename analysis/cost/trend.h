#ifndef TENON_ANALYSIS_COST_TREND_H_
#define TENON_ANALYSIS_COST_TREND_H_

#include <cmath>
#include <cstdint>
#include <functional>
#include <map>
#include <string>

#include "absl/container/inlined_vector.h"
#include "tenon/ir/expr.h"
#include "tenon/ir/operation.h"

namespace tenon {

// The values that symbolic sizes usually have. They guide speed, and never a result.
struct TypicalSizes {
  // With no word from the caller, a size is large enough for vectors, tiles and threads to pay.
  static constexpr int64_t kGuess = 1024;

  // The value of an expression of sizes.
  double Of(const Expr& size) const;
  // Whether `by_name` has each variable in the expression.
  bool Covers(const Expr& size) const;

  std::map<std::string, int64_t, std::less<>> by_name;
  int64_t otherwise = kGuess;
};

// How an integer changes with one loop. NaN stands for a change with no pattern.
struct Slope {
  bool is_irregular() const { return std::isnan(step); }

  double step = 0;           // From most iterations to the next: 0 for i // 4, and 1 for i % 4.
  double average = 0;        // Over many: 0.25 for i // 4, and 0 for i % 4.
  double period = INFINITY;  // The iterations from one exception to `step` to the next.
};

// A value in the middle of a loop nest, and how it changes with each loop. Loops are known by their
// depth. This is plain arithmetic on numbers, so it is fast, and proves nothing.
struct Trend {
  static constexpr int kMaxDepth = 64;

  // The variable of the loop at `depth`.
  static Trend Counter(int depth, const Trend& first, double trips);
  static Trend Of(BinaryOp op, const Trend& a, const Trend& b);

  bool VariesWith(int depth) const { return depth < kMaxDepth && (loops >> depth & 1) != 0; }
  Slope Along(int depth) const;

  double typical = 0;
  uint64_t loops = 0;                    // A bit for each depth that it varies with.
  absl::InlinedVector<Slope, 8> slopes;  // By depth. A missing one is irregular.
};

}  // namespace tenon

#endif  // TENON_ANALYSIS_COST_TREND_H_
