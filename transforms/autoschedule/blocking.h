#ifndef TENON_TRANSFORMS_AUTOSCHEDULE_BLOCKING_H_
#define TENON_TRANSFORMS_AUTOSCHEDULE_BLOCKING_H_

#include <cstdint>

#include "tenon/ir/target.h"

namespace tenon::autoschedule {

// The sizes of a contraction C[i, j] op= f(A[i, k], B[k, j]), where j runs along vectors.
struct ContractionShape {
  int64_t rows;     // i
  int64_t columns;  // j
  int64_t depth;    // k
  int64_t batches;  // Independent contractions, which are tasks already.
  int element_bytes;
};

// How it is cut up. A register tile of rows x columns runs over `depth` steps; a
// task covers row_tiles x column_tiles of those tiles.
struct Blocking {
  int lanes;
  int64_t rows;
  int64_t columns;
  int64_t depth;
  int64_t row_tiles;
  int64_t column_tiles;
};

// The tile fills the registers, its two panels stay in L1, and a task's packed
// block of B stays in L2. Tasks are then sized so that threads finish together.
Blocking ChooseBlocking(const ContractionShape& shape, const CpuDescription& cpu);

}  // namespace tenon::autoschedule

#endif  // TENON_TRANSFORMS_AUTOSCHEDULE_BLOCKING_H_
