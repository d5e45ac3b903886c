#ifndef TENON_TRANSFORMS_AUTOSCHEDULE_GPU_GPU_TILE_H_
#define TENON_TRANSFORMS_AUTOSCHEDULE_GPU_GPU_TILE_H_

#include <optional>

#include "tenon/ir/gpu.h"
#include "tenon/transforms/autoschedule/common/contraction_roles.h"
#include "tenon/transforms/autoschedule/gpu/gpu_config.h"
#include "tenon/transforms/autoschedule/gpu/workgroup.h"

namespace tenon::autoschedule {

// How a workgroup does its part of a contraction. Each thread keeps rows x columns results.
struct GpuTile {
  int64_t height() const { return threads.y * rows; }
  int64_t width() const { return threads.x * columns; }

  WorkgroupSize threads;
  int64_t rows;
  int64_t columns;
  // The reduction steps that are in shared memory at a time. 0 leaves the operands in global
  // memory.
  int64_t steps = 0;
  bool is_double_buffered = false;
};

// Trades the reuse in a large tile against what it wastes past the edges, and against having too
// few workgroups. `shape.element_bytes` is that of the operands in shared memory.
GpuTile ChooseGpuTile(const ContractionShape& shape, const GpuConfig& config);

// The same for cooperative matrices, whose sums are in shared memory too. Its `rows` and `columns`
// are the whole workgroup's. Null if none fits.
std::optional<GpuTile> ChooseMatrixTile(const ContractionShape& shape, const MatrixShape& matrix,
                                        const GpuConfig& config);

// For a workgroup that has other work too, and so has a given number of threads.
GpuTile ChooseTileInWorkgroup(const ContractionShape& shape, int64_t threads, int operands);
// The most shared memory that such a tile stages. More means fewer barriers, but leaves less for
// the workgroup's temporaries.
inline constexpr int64_t kStagingBytesInWorkgroup = 8 << 10;

// Added to each row in shared memory, so that a column's elements fall into different banks.
inline constexpr int kRowPaddingBytes = 16;

// How many steps of the reduction are staged at a time, in 32-bit words or wider elements. More
// means fewer barriers, but takes more shared memory.
inline constexpr int64_t kMostSteps = 16;

// The shared memory that one step of both operands takes, in one buffer.
int64_t StagedBytesPerStep(const GpuTile& tile, const ContractionShape& shape);

}  // namespace tenon::autoschedule

#endif  // TENON_TRANSFORMS_AUTOSCHEDULE_GPU_GPU_TILE_H_
