#ifndef TENON_IR_INTERPRETER_RUNNING_SUM_H_
#define TENON_IR_INTERPRETER_RUNNING_SUM_H_

#include <cstdint>

#include "absl/container/flat_hash_map.h"
#include "absl/container/inlined_vector.h"
#include "tenon/ir/data_type.h"
#include "tenon/ir/interpreter/rounding_error.h"
#include "tenon/ir/semantics/sums.h"
#include "tenon/ir/stmt.h"

namespace tenon::interpreter {

// The sum that one element holds, to about twice the precision of a double. It lasts from one
// update to the next for as long as nothing else reads or writes the element.
class RunningSum {
 public:
  explicit RunningSum(const Lane& start);

  void Add(const Lane& term);
  void AddProduct(const Lane& a, const Lane& b);

  // Notes an update by this store, and returns whether the same store has made one before. Only
  // then is the element a sum, and not the result of a few statements that round as written.
  bool Repeats(const BufferStore& store);

  // Rounded once to `stored`, with the tolerance of a compiled sum that accumulates in `type`.
  Lane Total(DataType stored, DataType type) const;

 private:
  void AddExactly(double value, double remainder);

  double high_;
  double low_ = 0;
  double magnitude_ = 0;  // The sum of the finite terms' absolute values.
  double tolerance_;      // The sum of the terms' own tolerances.
  int64_t additions_ = 0;
  absl::InlinedVector<const BufferStore*, 2> stores_;
};

// A store that may take part in a sum.
struct SumStore {
  SumUpdate update;
  // Whether a loop round the store leaves its element in place, or the element depends on data. The
  // compiler may then treat even a single update as a sum.
  bool is_in_reduction;
};

// Leaves out the stores that plainly update each element just once.
absl::flat_hash_map<const BufferStore*, SumStore> FindSumStores(const Stmt& body);

}  // namespace tenon::interpreter

#endif  // TENON_IR_INTERPRETER_RUNNING_SUM_H_
