#ifndef TENON_TRANSFORMS_NORMALIZE_ARGUMENT_LAYOUTS_H_
#define TENON_TRANSFORMS_NORMALIZE_ARGUMENT_LAYOUTS_H_

#include <cstddef>
#include <cstdint>
#include <map>
#include <vector>

#include "tenon/ir/function.h"

namespace tenon {

// How an array lies in memory, as far as that matters to the code that runs on it.
struct ArgumentLayout {
  enum class Gaps : uint8_t { kNone, kBetweenRows, kAnywhere };
  struct Axis {
    int dimension;
    bool is_reversed = false;
    friend bool operator==(const Axis&, const Axis&) = default;
  };

  std::vector<Axis> axes;  // From the outermost in memory to the innermost.
  Gaps gaps = Gaps::kNone;
  friend bool operator==(const ArgumentLayout&, const ArgumentLayout&) = default;
};

// By the positions of parameters.
using ArgumentLayouts = std::map<size_t, ArgumentLayout>;

// For each parameter, whether it is a compact tensor that is used only element by element.
std::vector<bool> ArgumentsFreeInLayout(const PrimFunc& func);

// Has the function take some of its arguments as they lie in memory: with their dimensions in that
// order, and no negative stride. The schedule then sees the true pattern of accesses.
//
//   def f(A: (m, n)):    axes {1, reversed}, {0}    def f(A: (n, m)):
//     A[i, j] = 0                 =>                  A[n - 1 - j, i] = 0
//
// Requires: ArgumentsFreeInLayout holds for each of them.
PrimFunc WithArgumentLayouts(const PrimFunc& func, const ArgumentLayouts& layouts);

}  // namespace tenon

#endif  // TENON_TRANSFORMS_NORMALIZE_ARGUMENT_LAYOUTS_H_
