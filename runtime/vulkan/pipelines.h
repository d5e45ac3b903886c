#ifndef TENON_RUNTIME_VULKAN_PIPELINES_H_
#define TENON_RUNTIME_VULKAN_PIPELINES_H_

#include <cstdint>
#include <map>
#include <mutex>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

#include "tenon/runtime/abi.h"
#include "tenon/runtime/vulkan/api.h"
#include "tenon/runtime/vulkan/physical_device.h"
#include "tenon/runtime/vulkan/result.h"
#include "vulkan/vulkan_core.h"

namespace tenon::vulkan {

struct Pipeline {
  Owned<VkDescriptorSetLayout> set_layout;
  Owned<VkPipelineLayout> layout;
  Owned<VkPipeline> handle;
  std::vector<VkDescriptorType> descriptors;
  uint32_t pushed_bytes = 0;
};

// Has the driver compile each shader once. Any thread may use it.
class Pipelines {
 public:
  Pipelines(const Api& api, const PhysicalDevice& physical, VkDevice device)
      : api_(api), physical_(physical), device_(device) {}

  // `saved` is from Save(), or empty. The driver ignores what another one saved.
  Status Start(std::string_view saved);
  std::string Save() const;

  // Refuses a shader that asks more than the device has.
  Result<const Pipeline*> For(const TenonShader& shader, bool is_in_bounds);

 private:
  Status CheckFits(const TenonShader& shader) const;
  Status Build(const TenonShader& shader, bool skips_bounds_checks, Pipeline& pipeline) const;

  const Api& api_;
  const PhysicalDevice& physical_;
  VkDevice device_;
  Owned<VkPipelineCache> cache_;
  std::mutex mutex_;
  // By the shader's hash and its layout, since an unused binding does not show in the words.
  std::map<std::tuple<uint64_t, uint32_t, uint32_t, bool>, Pipeline> pipelines_;
};

}  // namespace tenon::vulkan

#endif  // TENON_RUNTIME_VULKAN_PIPELINES_H_
