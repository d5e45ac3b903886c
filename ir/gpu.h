#ifndef TENON_IR_GPU_H_
#define TENON_IR_GPU_H_

#include <array>
#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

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
  kRoundFloat32,  // To nearest, with ties to even.
  kRoundFloat64,
  kSubgroupShuffle,
  kSubgroupArithmetic,
  kDotProduct,
};

// As Vulkan spells it, such as "shaderInt64".
std::string_view NameOf(GpuFeature feature);

// A product of an m x k and a k x n matrix that a subgroup does at once, and adds to 32-bit sums.
struct MatrixShape {
  // As a feature, such as "cooperativeMatrix:float16:16x16x16".
  std::string name() const;

  DataType operand;
  int64_t m;
  int64_t n;
  int64_t k;
};

// Shared memory with a slot for each thread, which only its own subgroup reads: in fact a register.
inline constexpr std::string_view kSubgroupScope = "shared.subgroup";

// The feature of running a shader with full subgroups of just this size.
std::string SubgroupSizeFeature(int64_t size);

// What the automatic schedule and the code generator know about a GPU. The
// defaults are the profile "portable": the least that Vulkan 1.1 allows, but for
// the storage buffers, of which it promises only 4.
struct GpuDescription {
  bool Has(GpuFeature feature) const { return features.contains(feature); }
  // How many of a workgroup's `threads` can pass values by shuffles. It is 1 if none can.
  int64_t ShuffleWidth(int64_t threads) const;
  // The largest that it has for such operands, or null.
  const MatrixShape* MatrixFor(DataType operand) const;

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
  bool can_fix_subgroup_size = false;
  std::vector<MatrixShape> matrices;
};

// "portable" or "nvidia".
std::optional<GpuDescription> BuiltInGpu(std::string_view name);

// Reads the first device of a profile, as `tenon devices` and vulkan::Device write one.
absl::StatusOr<GpuDescription> ParseGpuProfile(std::string_view text,
                                               std::string_view file_name = "<profile>");

}  // namespace tenon

#endif  // TENON_IR_GPU_H_
