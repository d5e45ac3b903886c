#include "tenon/runtime/vulkan/pipelines.h"

#include <algorithm>
#include <cstddef>

namespace tenon::vulkan {

Status Pipelines::Start(std::string_view saved) {
  const VkPipelineCacheCreateInfo info{.sType = VK_STRUCTURE_TYPE_PIPELINE_CACHE_CREATE_INFO,
                                       .initialDataSize = saved.size(),
                                       .pInitialData = saved.data()};
  return StatusOf(api_.CreatePipelineCache(device_, &info, nullptr,
                                           cache_.Receive(device_, api_.DestroyPipelineCache)),
                  "create a pipeline cache");
}

std::string Pipelines::Save() const {
  size_t size = 0;
  api_.GetPipelineCacheData(device_, *cache_, &size, nullptr);
  std::string saved(size, '\0');
  const VkResult result = api_.GetPipelineCacheData(device_, *cache_, &size, saved.data());
  saved.resize(result < 0 ? 0 : size);
  return saved;
}

Result<const Pipeline*> Pipelines::For(const TenonShader& shader, bool is_in_bounds) {
  const bool skips_bounds_checks = is_in_bounds && physical_.can_skip_bounds_checks;
  const std::scoped_lock lock(mutex_);
  const auto [entry, is_new] = pipelines_.try_emplace(
      {shader.hash, shader.binding_count, shader.scalar_bytes, skips_bounds_checks});
  Status status = is_new ? CheckFits(shader) : Status();
  if (is_new && status.ok()) status = Build(shader, skips_bounds_checks, entry->second);
  if (status.ok()) return &entry->second;
  pipelines_.erase(entry);
  return status;
}

Status Pipelines::CheckFits(const TenonShader& shader) const {
  const auto refuse = [&](const std::string& need, const std::string& offer) {
    return Status{ErrorCode::kRefused, "this kernel needs " + need + ", but '" +
                                           physical_.properties.deviceName + "' " + offer};
  };
  const VkPhysicalDeviceLimits& limits = physical_.properties.limits;
  const auto [x, y, z] = shader.workgroup_size;
  constexpr uint32_t kNewestSpirv[] = {3, 5, 6};
  const std::tuple<uint64_t, uint64_t, const char*> demands[] = {
      {shader.words[1] >> 8 & 0xFF, kNewestSpirv[physical_.minor_version - 1],
       "as SPIR-V's minor version"},
      {x, limits.maxComputeWorkGroupSize[0], "threads along threadIdx.x"},
      {y, limits.maxComputeWorkGroupSize[1], "threads along threadIdx.y"},
      {z, limits.maxComputeWorkGroupSize[2], "threads along threadIdx.z"},
      {uint64_t{x} * y * z, limits.maxComputeWorkGroupInvocations, "threads in a workgroup"},
      {shader.shared_bytes, limits.maxComputeSharedMemorySize, "bytes of shared memory"},
      {shader.binding_count + (shader.failure_count > 0),
       limits.maxPerStageDescriptorStorageBuffers, "storage buffers"},
      {shader.scalar_bytes,
       shader.scalars_are_pushed ? limits.maxPushConstantsSize : limits.maxUniformBufferRange,
       "bytes of scalars"}};
  for (const auto& [needed, limit, what] : demands) {
    if (needed > limit)
      return refuse(std::to_string(needed) + " " + what, "allows " + std::to_string(limit));
  }
  for (std::string_view rest = shader.features; rest.find(' ') != std::string_view::npos;
       rest.remove_prefix(rest.find(' ') + 1)) {
    const std::string feature(rest.substr(0, rest.find(' ')));
    if (!physical_.Has(feature)) return refuse("the Vulkan feature " + feature, "lacks it");
  }
  return {};
}

Status Pipelines::Build(const TenonShader& shader, bool skips_bounds_checks,
                        Pipeline& pipeline) const {
  constexpr std::string_view kAction = "create a pipeline";
  pipeline.descriptors.assign(shader.binding_count + (shader.failure_count > 0),
                              VK_DESCRIPTOR_TYPE_STORAGE_BUFFER);
  if (!shader.scalars_are_pushed) pipeline.descriptors.push_back(VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER);
  pipeline.pushed_bytes = shader.scalars_are_pushed ? shader.scalar_bytes : 0;
  std::vector<VkDescriptorSetLayoutBinding> bindings;
  bindings.reserve(pipeline.descriptors.size());
  for (const VkDescriptorType type : pipeline.descriptors)
    bindings.push_back(
        {static_cast<uint32_t>(bindings.size()), type, 1, VK_SHADER_STAGE_COMPUTE_BIT});
  const VkDescriptorSetLayoutCreateInfo set{
      .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
      .bindingCount = static_cast<uint32_t>(bindings.size()),
      .pBindings = bindings.data()};
  TENON_RETURN_IF_FAILED(
      StatusOf(api_.CreateDescriptorSetLayout(
                   device_, &set, nullptr,
                   pipeline.set_layout.Receive(device_, api_.DestroyDescriptorSetLayout)),
               kAction));

  const VkPushConstantRange scalars{VK_SHADER_STAGE_COMPUTE_BIT, 0, shader.scalar_bytes};
  const VkPipelineLayoutCreateInfo layout{.sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
                                          .setLayoutCount = 1,
                                          .pSetLayouts = &*pipeline.set_layout,
                                          .pushConstantRangeCount = pipeline.pushed_bytes > 0,
                                          .pPushConstantRanges = &scalars};
  TENON_RETURN_IF_FAILED(StatusOf(
      api_.CreatePipelineLayout(device_, &layout, nullptr,
                                pipeline.layout.Receive(device_, api_.DestroyPipelineLayout)),
      kAction));

  Owned<VkShaderModule> module;
  const VkShaderModuleCreateInfo code{.sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
                                      .codeSize = shader.word_count * sizeof(uint32_t),
                                      .pCode = shader.words};
  TENON_RETURN_IF_FAILED(
      StatusOf(api_.CreateShaderModule(device_, &code, nullptr,
                                       module.Receive(device_, api_.DestroyShaderModule)),
               kAction));

  const bool fixes_size =
      std::string_view(shader.features).find(kSubgroupSizeFeature) != std::string_view::npos;
  const VkPipelineShaderStageRequiredSubgroupSizeCreateInfo size{
      .sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_REQUIRED_SUBGROUP_SIZE_CREATE_INFO,
      .requiredSubgroupSize = physical_.subgroup_size};
  const VkPipelineRobustnessCreateInfoEXT unchecked{
      .sType = VK_STRUCTURE_TYPE_PIPELINE_ROBUSTNESS_CREATE_INFO_EXT,
      .storageBuffers = VK_PIPELINE_ROBUSTNESS_BUFFER_BEHAVIOR_DISABLED_EXT,
      .uniformBuffers = VK_PIPELINE_ROBUSTNESS_BUFFER_BEHAVIOR_DISABLED_EXT};
  const VkComputePipelineCreateInfo info{
      .sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
      .pNext = skips_bounds_checks ? &unchecked : nullptr,
      .stage = {.sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                .pNext = fixes_size && physical_.subgroup_size_varies ? &size : nullptr,
                .flags =
                    fixes_size ? VK_PIPELINE_SHADER_STAGE_CREATE_REQUIRE_FULL_SUBGROUPS_BIT : 0U,
                .stage = VK_SHADER_STAGE_COMPUTE_BIT,
                .module = *module,
                .pName = "main"},
      .layout = *pipeline.layout};
  return StatusOf(
      api_.CreateComputePipelines(device_, *cache_, 1, &info, nullptr,
                                  pipeline.handle.Receive(device_, api_.DestroyPipeline)),
      kAction);
}

}  // namespace tenon::vulkan
