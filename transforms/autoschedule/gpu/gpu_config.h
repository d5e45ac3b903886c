#ifndef TENON_TRANSFORMS_AUTOSCHEDULE_GPU_GPU_CONFIG_H_
#define TENON_TRANSFORMS_AUTOSCHEDULE_GPU_GPU_CONFIG_H_

#include <algorithm>
#include <bit>

#include "tenon/ir/gpu.h"
#include "tenon/ir/threads.h"
#include "tenon/transforms/autoschedule/common/tuning.h"

namespace tenon::autoschedule {

inline constexpr ThreadAxis kWorkgroups{ThreadLevel::kWorkgroup, 0};
inline constexpr ThreadAxis kThreadX{ThreadLevel::kThread, 0};
inline constexpr ThreadAxis kThreadY{ThreadLevel::kThread, 1};
// The elements that a thread loads at once.
inline constexpr int kGpuLanes = 4;

// The device and the parameters that the GPU's rules schedule for.
struct GpuConfig {
  // A power of two for the size of a workgroup: the tuning's, or `usual`, within the device's
  // limits.
  int64_t Threads(int64_t usual) const {
    const int64_t wanted = tuning.workgroup_threads > 0 ? tuning.workgroup_threads : usual;
    return std::bit_floor<uint64_t>(
        std::clamp<int64_t>(wanted, 1, std::min(gpu.max_invocations, gpu.max_workgroup_size[0])));
  }
  // A dispatch with fewer threads leaves the device mostly idle. A software device has few cores.
  int64_t EnoughThreads() const { return gpu.is_software ? 64 : 1 << 15; }
  // A software device's shared memory is no faster than other memory, and its barriers are slow.
  bool UsesSharedMemory() const {
    return tuning.shared_memory != 0 ? tuning.shared_memory > 0 : !gpu.is_software;
  }

  GpuDescription gpu;
  Tuning tuning;
};

}  // namespace tenon::autoschedule

#endif  // TENON_TRANSFORMS_AUTOSCHEDULE_GPU_GPU_CONFIG_H_
