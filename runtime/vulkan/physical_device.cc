#include "tenon/runtime/vulkan/physical_device.h"

#include <algorithm>
#include <bit>
#include <cstddef>
#include <span>
#include <tuple>
#include <utility>

namespace tenon::vulkan {
namespace {

constexpr std::string_view kMatrixFeature = "cooperativeMatrix:";
constexpr std::string_view kArithmeticFeature = "subgroupArithmetic";
constexpr std::string_view kRoundingFeature = "shaderRoundingModeRTEFloat";

constexpr std::pair<VkPhysicalDeviceType, const char*> kTypesByRank[] = {
    {VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU, "discrete"},
    {VK_PHYSICAL_DEVICE_TYPE_INTEGRATED_GPU, "integrated"},
    {VK_PHYSICAL_DEVICE_TYPE_VIRTUAL_GPU, "virtual"},
    {VK_PHYSICAL_DEVICE_TYPE_OTHER, "other"},
    {VK_PHYSICAL_DEVICE_TYPE_CPU, "software"}};

size_t RankOf(const PhysicalDevice& device) {
  size_t rank = 0;
  while (rank + 1 < std::size(kTypesByRank) &&
         kTypesByRank[rank].first != device.properties.deviceType)
    ++rank;
  return rank;
}

// The structures that hold the features, chained as far as the device knows them.
class FeatureChain {
 public:
  FeatureChain(const Api& api, const PhysicalDevice& device)
      : is_core_(device.minor_version >= 2),
        available_(
            ListOf<VkExtensionProperties>([&](uint32_t* count, VkExtensionProperties* items) {
              api.EnumerateDeviceExtensionProperties(device.handle, nullptr, count, items);
            })) {
    // A device that has this must have it enabled. What it leaves out concerns only graphics.
    UseExtension("VK_KHR_portability_subset");
    Link(storage16_);
    if (Use(VK_KHR_8BIT_STORAGE_EXTENSION_NAME)) Link(storage8_);
    if (Use(VK_KHR_SHADER_FLOAT16_INT8_EXTENSION_NAME)) Link(int8_);
    if (Use(VK_KHR_SHADER_ATOMIC_INT64_EXTENSION_NAME)) Link(atomics_);
    has_float_controls = Use(VK_KHR_SHADER_FLOAT_CONTROLS_EXTENSION_NAME);
    if (UseExtension(VK_EXT_PIPELINE_ROBUSTNESS_EXTENSION_NAME)) Link(robustness);
    if (device.minor_version < 3) return;
    Link(dot_);
    Link(sizes_);
    Link(model_);
    if (UseExtension(VK_KHR_COOPERATIVE_MATRIX_EXTENSION_NAME)) Link(matrices_);
  }
  FeatureChain(const FeatureChain&) = delete;
  FeatureChain& operator=(const FeatureChain&) = delete;

  std::vector<std::pair<const char*, VkBool32*>> Flags() {
    return {{"shaderInt8", &int8_.shaderInt8},
            {"shaderInt16", &head.features.shaderInt16},
            {"shaderInt64", &head.features.shaderInt64},
            {"shaderFloat64", &head.features.shaderFloat64},
            {"storageBuffer8BitAccess", &storage8_.storageBuffer8BitAccess},
            {"storageBuffer16BitAccess", &storage16_.storageBuffer16BitAccess},
            {"shaderBufferInt64Atomics", &atomics_.shaderBufferInt64Atomics},
            {"shaderSharedInt64Atomics", &atomics_.shaderSharedInt64Atomics},
            {"shaderIntegerDotProduct", &dot_.shaderIntegerDotProduct}};
  }

  // What a profile's "subgroupSize:" and "cooperativeMatrix:" stand for.
  std::vector<VkBool32*> SizeFlags() {
    return {&sizes_.subgroupSizeControl, &sizes_.computeFullSubgroups};
  }
  // With the memory model on, other shaders' atomics need its device scope.
  std::vector<VkBool32*> MatrixFlags() {
    return {&matrices_.cooperativeMatrix, &model_.vulkanMemoryModel,
            &model_.vulkanMemoryModelDeviceScope, &int8_.shaderFloat16};
  }

  VkPhysicalDeviceFeatures2 head{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2};
  VkPhysicalDevicePipelineRobustnessFeaturesEXT robustness{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PIPELINE_ROBUSTNESS_FEATURES_EXT};
  std::vector<const char*> extensions;
  bool has_float_controls;

 private:
  template <class Features>
  void Link(Features& features) {
    features.pNext = std::exchange(head.pNext, &features);
  }

  // Each of these extensions is part of Vulkan 1.2.
  bool Use(const char* extension) { return is_core_ || UseExtension(extension); }

  bool UseExtension(const char* extension) {
    if (!Includes(available_, extension)) return false;
    extensions.push_back(extension);
    return true;
  }

  bool is_core_;
  std::vector<VkExtensionProperties> available_;
  VkPhysicalDevice16BitStorageFeatures storage16_{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_16BIT_STORAGE_FEATURES};
  VkPhysicalDevice8BitStorageFeatures storage8_{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_8BIT_STORAGE_FEATURES};
  VkPhysicalDeviceShaderFloat16Int8Features int8_{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_FLOAT16_INT8_FEATURES};
  VkPhysicalDeviceShaderAtomicInt64Features atomics_{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_ATOMIC_INT64_FEATURES};
  VkPhysicalDeviceShaderIntegerDotProductFeatures dot_{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_INTEGER_DOT_PRODUCT_FEATURES};
  VkPhysicalDeviceSubgroupSizeControlFeatures sizes_{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SUBGROUP_SIZE_CONTROL_FEATURES};
  VkPhysicalDeviceVulkanMemoryModelFeatures model_{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_MEMORY_MODEL_FEATURES};
  VkPhysicalDeviceCooperativeMatrixFeaturesKHR matrices_{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_COOPERATIVE_MATRIX_FEATURES_KHR};
};

bool AreSet(const std::vector<VkBool32*>& flags) {
  return std::all_of(flags.begin(), flags.end(), [](const VkBool32* flag) { return *flag != 0; });
}

void AddFloatFeatures(const Api& api, PhysicalDevice& device) {
  VkPhysicalDeviceFloatControlsProperties floats{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FLOAT_CONTROLS_PROPERTIES};
  VkPhysicalDeviceProperties2 properties{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2, &floats};
  api.GetPhysicalDeviceProperties2(device.handle, &properties);
  if (floats.shaderSignedZeroInfNanPreserveFloat32)
    device.features.emplace_back("shaderSignedZeroInfNanPreserveFloat32");
  if (floats.shaderSignedZeroInfNanPreserveFloat64)
    device.features.emplace_back("shaderSignedZeroInfNanPreserveFloat64");
  // A shader asks for the rounding of each width by itself, which not every device allows.
  const VkShaderFloatControlsIndependence widths = floats.roundingModeIndependence;
  if (device.minor_version < 2 || widths == VK_SHADER_FLOAT_CONTROLS_INDEPENDENCE_NONE) return;
  if (floats.shaderRoundingModeRTEFloat32)
    device.features.push_back(std::string(kRoundingFeature) + "32");
  if (floats.shaderRoundingModeRTEFloat64 && widths == VK_SHADER_FLOAT_CONTROLS_INDEPENDENCE_ALL)
    device.features.push_back(std::string(kRoundingFeature) + "64");
}

uint64_t OwnMemoryOf(const Api& api, VkPhysicalDevice device) {
  VkPhysicalDeviceMemoryProperties memory;
  api.GetPhysicalDeviceMemoryProperties(device, &memory);
  uint64_t bytes = 0;
  for (const auto& [size, flags] : std::span(memory.memoryHeaps, memory.memoryHeapCount)) {
    if (flags & VK_MEMORY_HEAP_DEVICE_LOCAL_BIT) bytes = std::max<uint64_t>(bytes, size);
  }
  return bytes;
}

void AddSubgroupFeatures(const Api& api, bool controls_size, PhysicalDevice& device) {
  VkPhysicalDeviceSubgroupSizeControlProperties sizes{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SUBGROUP_SIZE_CONTROL_PROPERTIES};
  VkPhysicalDeviceSubgroupProperties subgroups{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SUBGROUP_PROPERTIES, controls_size ? &sizes : nullptr};
  VkPhysicalDeviceProperties2 properties{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2,
                                         &subgroups};
  api.GetPhysicalDeviceProperties2(device.handle, &properties);
  device.subgroup_size = subgroups.subgroupSize;

  if (subgroups.supportedOperations & VK_SUBGROUP_FEATURE_SHUFFLE_BIT)
    device.features.emplace_back("subgroupShuffle");
  if (subgroups.supportedOperations & VK_SUBGROUP_FEATURE_ARITHMETIC_BIT)
    device.features.emplace_back(kArithmeticFeature);
  device.subgroup_size_varies = sizes.minSubgroupSize != sizes.maxSubgroupSize;
  const bool can_require =
      (sizes.requiredSubgroupSizeStages & VK_SHADER_STAGE_COMPUTE_BIT) != 0 &&
      sizes.maxComputeWorkgroupSubgroups >=
          device.properties.limits.maxComputeWorkGroupInvocations / device.subgroup_size;
  if (controls_size && (can_require || !device.subgroup_size_varies))
    device.features.push_back(std::string(kSubgroupSizeFeature) +
                              std::to_string(device.subgroup_size));
}

void AddMatrixFeatures(const Api& api, PhysicalDevice& device) {
  constexpr std::tuple<VkComponentTypeKHR, VkComponentTypeKHR, const char*> kTypes[] = {
      {VK_COMPONENT_TYPE_FLOAT16_KHR, VK_COMPONENT_TYPE_FLOAT32_KHR, "float16"},
      {VK_COMPONENT_TYPE_SINT8_KHR, VK_COMPONENT_TYPE_SINT32_KHR, "int8"},
      {VK_COMPONENT_TYPE_UINT8_KHR, VK_COMPONENT_TYPE_UINT32_KHR, "uint8"}};
  uint32_t count = 0;
  api.GetPhysicalDeviceCooperativeMatrixPropertiesKHR(device.handle, &count, nullptr);
  std::vector<VkCooperativeMatrixPropertiesKHR> shapes(
      count, {.sType = VK_STRUCTURE_TYPE_COOPERATIVE_MATRIX_PROPERTIES_KHR,
              .scope = VK_SCOPE_SUBGROUP_KHR});
  api.GetPhysicalDeviceCooperativeMatrixPropertiesKHR(device.handle, &count, shapes.data());
  for (const VkCooperativeMatrixPropertiesKHR& shape : shapes) {
    for (const auto& [operand, sum, name] : kTypes) {
      if (shape.scope != VK_SCOPE_SUBGROUP_KHR || shape.saturatingAccumulation ||
          shape.AType != operand || shape.BType != operand || shape.CType != sum ||
          shape.ResultType != sum || !std::has_single_bit(shape.MSize * shape.NSize * shape.KSize))
        continue;
      device.features.push_back(std::string(kMatrixFeature) + name + ":" +
                                std::to_string(shape.MSize) + "x" + std::to_string(shape.NSize) +
                                "x" + std::to_string(shape.KSize));
    }
  }
}

}  // namespace

bool IsAlwaysEnabled(std::string_view feature) {
  return feature == kArithmeticFeature || feature.starts_with(kRoundingFeature);
}

std::optional<PhysicalDevice> PhysicalDevice::Query(const Api& api, VkPhysicalDevice handle,
                                                    uint32_t instance_minor,
                                                    std::optional<uint32_t> family) {
  VkPhysicalDeviceProperties properties;
  api.GetPhysicalDeviceProperties(handle, &properties);
  const uint32_t version = properties.apiVersion;
  const auto families =
      ListOf<VkQueueFamilyProperties>([&](uint32_t* count, VkQueueFamilyProperties* items) {
        api.GetPhysicalDeviceQueueFamilyProperties(handle, count, items);
      });
  const auto chosen =
      std::find_if(families.begin(), families.end(), [&](const VkQueueFamilyProperties& f) {
        return (f.queueFlags & VK_QUEUE_COMPUTE_BIT) != 0 &&
               (!family || *family == &f - families.data());
      });
  if (version < VK_API_VERSION_1_1 || chosen == families.end()) return std::nullopt;
  PhysicalDevice device{
      .handle = handle,
      .properties = properties,
      .minor_version = std::min({VK_API_VERSION_MINOR(version), instance_minor, 3U}),
      .memory_bytes = OwnMemoryOf(api, handle),
      .queue_family = static_cast<uint32_t>(chosen - families.begin()),
      .timestamp_bits = chosen->timestampValidBits};

  FeatureChain chain(api, device);
  api.GetPhysicalDeviceFeatures2(handle, &chain.head);
  for (const auto& [name, flag] : chain.Flags()) {
    if (*flag) device.features.emplace_back(name);
  }
  device.can_skip_bounds_checks = chain.robustness.pipelineRobustness;
  if (chain.has_float_controls) AddFloatFeatures(api, device);
  AddSubgroupFeatures(api, AreSet(chain.SizeFlags()), device);
  if (AreSet(chain.MatrixFlags())) AddMatrixFeatures(api, device);
  return device;
}

bool PhysicalDevice::Has(std::string_view feature) const {
  return std::any_of(features.begin(), features.end(), [&](const std::string& own) {
    return feature.ends_with(':') ? own.starts_with(feature) : own == feature;
  });
}

Result<VkDevice> PhysicalDevice::CreateDevice(const Api& api) const {
  FeatureChain chain(api, *this);
  for (const auto& [name, flag] : chain.Flags()) *flag = Has(name);
  for (VkBool32* flag : chain.SizeFlags()) *flag = Has(kSubgroupSizeFeature);
  for (VkBool32* flag : chain.MatrixFlags()) *flag = Has(kMatrixFeature);
  // Every device has this feature. With it, an index out of bounds harms no other buffer. It slows
  // some devices down, so a pipeline whose bounds are proved turns it off again.
  chain.head.features.robustBufferAccess = VK_TRUE;
  chain.robustness.pipelineRobustness = can_skip_bounds_checks;
  const float priority = 1;
  const VkDeviceQueueCreateInfo queue{.sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                      .queueFamilyIndex = queue_family,
                                      .queueCount = 1,
                                      .pQueuePriorities = &priority};
  const VkDeviceCreateInfo info{
      .sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
      .pNext = &chain.head,
      .queueCreateInfoCount = 1,
      .pQueueCreateInfos = &queue,
      .enabledExtensionCount = static_cast<uint32_t>(chain.extensions.size()),
      .ppEnabledExtensionNames = chain.extensions.data()};
  VkDevice device = VK_NULL_HANDLE;
  TENON_RETURN_IF_FAILED(
      StatusOf(api.CreateDevice(handle, &info, nullptr, &device), "open the device"));
  return device;
}

std::string PhysicalDevice::Describe() const {
  const VkPhysicalDeviceLimits& limits = properties.limits;
  std::string text = std::string("[") + properties.deviceName +
                     "]\ntype = " + kTypesByRank[RankOf(*this)].second + "\nvulkan = 1." +
                     std::to_string(minor_version) + "\n";
  const auto add = [&](const char* key, const uint32_t* numbers, int count = 1) {
    text.append(key).append(" =");
    for (int i = 0; i < count; ++i) text.append(" ").append(std::to_string(numbers[i]));
    text += '\n';
  };
  const uint32_t buffers =
      std::min({limits.maxPerStageDescriptorStorageBuffers, limits.maxDescriptorSetStorageBuffers,
                limits.maxPerStageResources - 1});
  add("subgroup_size", &subgroup_size);
  add("max_invocations", &limits.maxComputeWorkGroupInvocations);
  add("max_workgroup_size", limits.maxComputeWorkGroupSize, 3);
  add("max_workgroups", limits.maxComputeWorkGroupCount, 3);
  add("max_shared_bytes", &limits.maxComputeSharedMemorySize);
  add("max_push_constant_bytes", &limits.maxPushConstantsSize);
  add("max_storage_buffers", &buffers);
  for (const std::string& feature : features)
    text.append("features = ").append(feature).append("\n");
  return text + "# One buffer of a shader can have " +
         std::to_string(limits.maxStorageBufferRange) + " bytes.\n";
}

std::vector<PhysicalDevice> ListDevices(const Api& api, VkInstance instance) {
  std::vector<PhysicalDevice> devices;
  for (VkPhysicalDevice handle :
       ListOf<VkPhysicalDevice>([&](uint32_t* count, VkPhysicalDevice* items) {
         api.EnumeratePhysicalDevices(instance, count, items);
       })) {
    if (std::optional<PhysicalDevice> device = PhysicalDevice::Query(api, handle))
      devices.push_back(*std::move(device));
  }
  std::stable_sort(
      devices.begin(), devices.end(),
      [](const PhysicalDevice& a, const PhysicalDevice& b) { return RankOf(a) < RankOf(b); });
  return devices;
}

}  // namespace tenon::vulkan
