#ifndef TENON_ANALYSIS_REDUCTIONS_SELECTION_H_
#define TENON_ANALYSIS_REDUCTIONS_SELECTION_H_

#include <optional>

#include "tenon/analysis/arith/match.h"
#include "tenon/ir/stmt.h"

namespace tenon {

// A reduction that keeps the best key so far and where it was found, such as an argmax:
//
//   a = Select(V[i] >= A[i, k], I[i], k); b = Select(V[i] >= A[i, k], V[i], A[i, k])
//   I[i] = a; V[i] = b
//
// It is recognized by what it picks in each case, however the tests are spelled.
struct Selection {
  static std::optional<Selection> Match(const Stmt& body);

  // Each store's value is what it would keep of this iteration.
  BufferStore key;
  BufferStore place;
  bool wants_greatest;
  bool wants_first;  // Of equal keys, the one with the least place.
  // Whether that follows from the order of the iterations, and not from comparing places.
  bool relies_on_order;
};

}  // namespace tenon

#endif  // TENON_ANALYSIS_REDUCTIONS_SELECTION_H_
