#ifndef TENON_TRANSFORMS_AUTOSCHEDULE_CPU_BLOCKING_H_
#define TENON_TRANSFORMS_AUTOSCHEDULE_CPU_BLOCKING_H_

#include <optional>

#include "tenon/ir/target.h"
#include "tenon/transforms/autoschedule/common/tuning.h"

namespace tenon::autoschedule {

// The sizes of a contraction C[i, j] op= f(A[i, k], B[k, j]), where j runs along vectors.
struct ContractionShape {
  int64_t rows;     // i
  int64_t columns;  // j
  int64_t depth;    // k
  int64_t batches;  // Independent contractions, which are tasks already.
  int element_bytes;
  // Further loops that leave B unchanged, and that leave A unchanged.
  int64_t row_groups = 1;
  int64_t column_groups = 1;
  // Whether a step needs a register for an intermediate result, as a multiply-add does not.
  bool needs_temporary = false;
  // Whether the sizes above are guesses.
  bool guesses_rows = false;
  bool guesses_columns = false;
  // How many of the batches are sure to be there.
  std::optional<int64_t> least_batches;
};

// The part of C that stays in registers.
struct RegisterTile {
  int64_t columns() const { return vectors * lanes; }

  int64_t rows;
  int64_t vectors;
  int64_t lanes;
  // How many of them cover C.
  int64_t down;
  int64_t across;
  // Roughly, for one step of the reduction in all of those.
  double cycles;
};

// The tile that takes least time, counting what it wastes past the edges.
RegisterTile ChooseTile(const ContractionShape& shape, const CpuDescription& cpu,
                        const Tuning& tuning);

// The same for the matrix unit, which holds up to two by two of its own tiles.
RegisterTile ChooseMatrixTile(const ContractionShape& shape);

// A tile runs over `depth` steps at a time, and a task covers row_tiles x column_tiles of them.
struct Blocking {
  int64_t depth;
  int64_t row_tiles;
  int64_t column_tiles;
};

// A task's block of B stays in L2, and tasks are sized so that threads finish together.
Blocking ChooseBlocking(const ContractionShape& shape, const RegisterTile& tile,
                        const CpuDescription& cpu, const Tuning& tuning);

}  // namespace tenon::autoschedule

#endif  // TENON_TRANSFORMS_AUTOSCHEDULE_CPU_BLOCKING_H_
