#ifndef TENON_IR_GPU_H_
#define TENON_IR_GPU_H_

#include <array>
#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "tenon/ir/data_type.h"

namespace tenon {

// The optional abilities of a Vulkan device that Tenon uses.
enum class GpuFeature : uint8_t {
  kInt8,
  kInt16,
  kInt64,
  kFloat64,
  kStorage8,
  kStorage16,
  kBufferInt64Atomics,
  kSharedInt64Atomics,
  kPreserveFloat32,  // Signed zeros, infinities and NaNs.
  kPreserveFloat64,
};

// As Vulkan spells it, such as "shaderInt64".
std::string_view NameOf(GpuFeature feature);

// What the automatic schedule and the code generator know about a GPU. The
// defaults are the profile "portable": the least that Vulkan 1.1 allows, but for
// the storage buffers, of which it promises only 4.
struct GpuDescription {
  bool Has(GpuFeature feature) const { return features.contains(feature); }

  std::string name = "portable";
  bool is_software = false;
  int vulkan_minor = 1;           // From 1 to 3.
  int64_t subgroup_size = 0;      // 0 where it is not known.
  int64_t max_invocations = 128;  // In one workgroup.
  std::array<int64_t, 3> max_workgroup_size = {128, 128, 64};
  std::array<int64_t, 3> max_workgroups = {65535, 65535, 65535};
  int64_t max_shared_bytes = 16384;
  int64_t max_push_constant_bytes = 128;
  int64_t max_storage_buffers = 16;  // In one shader.
  std::set<GpuFeature> features;
};

// "portable" or "nvidia".
std::optional<GpuDescription> BuiltInGpu(std::string_view name);

// Reads the first device of a profile, as `tenon devices` and vulkan::Device write one.
absl::StatusOr<GpuDescription> ParseGpuProfile(std::string_view text,
                                               std::string_view file_name = "<profile>");

}  // namespace tenon

#endif  // TENON_IR_GPU_H_
