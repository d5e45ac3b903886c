#ifndef TENON_TRANSFORMS_AUTOSCHEDULE_CPU_BLOCKING_H_
#define TENON_TRANSFORMS_AUTOSCHEDULE_CPU_BLOCKING_H_

#include <utility>

#include "absl/status/statusor.h"
#include "tenon/ir/target.h"
#include "tenon/transforms/autoschedule/common/contraction_roles.h"
#include "tenon/transforms/autoschedule/common/nest.h"
#include "tenon/transforms/autoschedule/common/tuning.h"

namespace tenon::autoschedule {

// The CPU's cost model for a contraction C[i, j] op= f(A[i, k], B[k, j]).

// The part of C that stays in registers.
struct RegisterTile {
  int64_t columns() const { return vectors * lanes; }

  int64_t rows;
  int64_t vectors;
  int64_t lanes;
  // How many such tiles cover C.
  int64_t tiles_down;
  int64_t tiles_across;
  // The estimated time for all of those tiles to take one step of the reduction.
  double cycles;
};

// The tile that takes least time, counting what it wastes past the edges.
RegisterTile ChooseTile(const ContractionShape& shape, const CpuDescription& cpu,
                        const Tuning& tuning);

// The same for AMX, whose accumulators are up to two by two of its 16 x 16 tile registers.
RegisterTile ChooseAmxTile(const ContractionShape& shape);

// Whether B is constant, and so can be packed once for all calls, in a copy no larger than itself.
bool CanPrepackB(const Nest& nest, const Roles& roles);

// Of PossibleRoles, the choice that should run fastest, counting the copies that its layout needs.
absl::StatusOr<Roles> ChooseRoles(const Nest& nest, const CpuConfig& config);

// A tile runs over `depth` steps at a time, and a task covers row_tiles x column_tiles tiles.
struct Blocking {
  int64_t depth;
  int64_t row_tiles;
  int64_t column_tiles;
};

// A task's block of B stays in L2, and tasks are sized so that threads finish together.
Blocking ChooseBlocking(const ContractionShape& shape, const RegisterTile& tile,
                        const CpuDescription& cpu, const Tuning& tuning);

// How many of `tiles` along the columns each task takes, up to `most`, so that the threads finish
// together even if there is just one row.
int64_t ColumnTilesForOneRow(int64_t tiles, int64_t most, int threads);

// A tile and a blocking in which all that decides B's layout is the same for any number of rows.
std::pair<RegisterTile, Blocking> ChooseForAnyRows(const ContractionShape& shape,
                                                   const CpuDescription& cpu, const Tuning& tuning);

}  // namespace tenon::autoschedule

#endif  // TENON_TRANSFORMS_AUTOSCHEDULE_CPU_BLOCKING_H_
