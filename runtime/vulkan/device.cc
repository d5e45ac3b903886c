#include "tenon/runtime/vulkan/device.h"

#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <optional>
#include <utility>

#include "tenon/runtime/vulkan/allocator.h"
#include "tenon/runtime/vulkan/api.h"
#include "tenon/runtime/vulkan/device_state.h"
#include "tenon/runtime/vulkan/instance.h"
#include "tenon/runtime/vulkan/physical_device.h"

namespace tenon::vulkan {
namespace {

constexpr const char* kProfileHeader = "tenon_gpu_profile = 1\n";

struct Survey {
  std::unique_ptr<Instance> instance;
  std::vector<PhysicalDevice> devices;  // Never empty.
};

Result<Survey> FindDevices(const DeviceOptions& options, const std::string& loader,
                           const std::string& extra_driver) {
  Result<std::unique_ptr<Instance>> instance =
      Instance::Create(loader, extra_driver, options.validate);
  TENON_RETURN_IF_FAILED(instance.status());
  std::vector<PhysicalDevice> devices = ListDevices((*instance)->api(), (*instance)->handle());
  if (!options.allow_software)
    std::erase_if(devices, [](const PhysicalDevice& device) { return device.is_software(); });
  if (devices.empty())
    return Status{ErrorCode::kNoDevice, "no device that supports Vulkan 1.1 was found"};
  return Survey{std::move(*instance), std::move(devices)};
}

Result<Survey> FindDevices(const DeviceOptions& options) {
  const std::string loader = "libvulkan.so.1";
  Result<Survey> system = FindDevices(options, loader, "");
  const std::string folder = options.fallback_folder + "/";
  if (system.ok() || options.fallback_folder.empty() ||
      access((folder + loader).c_str(), R_OK) != 0)
    return system;
  const bool user_chose =
      std::getenv("VK_DRIVER_FILES") != nullptr || std::getenv("VK_ICD_FILENAMES") != nullptr;
  return FindDevices(options, folder + loader, user_chose ? "" : folder + "libvulkan_lvp.so");
}

Status Start(DeviceState& state, VkInstance instance, std::string_view pipeline_cache) {
  Result<Allocator> allocator =
      Allocator::Create(state.api, instance, state.physical.handle, state.device.get());
  TENON_RETURN_IF_FAILED(allocator.status());
  state.allocator = std::move(*allocator);
  state.instance_handle = instance;
  return state.pipelines.emplace(state.api, state.physical, state.device.get())
      .Start(pipeline_cache);
}

}  // namespace

Result<Device> Device::Open(const DeviceOptions& options) {
  Result<Survey> survey = FindDevices(options);
  TENON_RETURN_IF_FAILED(survey.status());
  Device opened;
  opened.state_ = std::make_shared<DeviceState>();
  DeviceState& state = *opened.state_;
  state.instance = std::move(survey->instance);
  state.api = state.instance->api();
  state.physical = std::move(survey->devices.front());
  Result<VkDevice> device = state.physical.CreateDevice(state.api);
  TENON_RETURN_IF_FAILED(device.status());
  state.device = {
      *device, [destroy = state.api.DestroyDevice](VkDevice handle) { destroy(handle, nullptr); }};
  state.api.LoadFor(*device);
  state.api.GetDeviceQueue(*device, state.physical.queue_family, 0, &state.queue);
  TENON_RETURN_IF_FAILED(Start(state, state.instance->handle(), options.pipeline_cache));
  return opened;
}

Result<Device> Device::Adopt(const DeviceHandles& handles, std::string_view pipeline_cache) {
  const auto refuse = [](const char* reason) {
    return Status{ErrorCode::kRefused, std::string("cannot adopt the device: ") + reason};
  };
  if (!handles.get_instance_proc_addr || !handles.instance || !handles.physical_device ||
      !handles.device || !handles.queue)
    return refuse("a handle is null");
  if (handles.api_version < VK_API_VERSION_1_1) return refuse("it needs Vulkan 1.1");
  Device adopted;
  adopted.state_ = std::make_shared<DeviceState>();
  DeviceState& state = *adopted.state_;
  state.api.GetInstanceProcAddr = handles.get_instance_proc_addr;
  state.api.LoadFor(handles.instance);
  state.api.LoadFor(handles.device);
  std::optional<PhysicalDevice> physical =
      PhysicalDevice::Query(state.api, handles.physical_device,
                            VK_API_VERSION_MINOR(handles.api_version), handles.queue_family);
  if (!physical) return refuse("it needs Vulkan 1.1, and a queue that can compute");
  state.physical = *std::move(physical);
  state.physical.can_skip_bounds_checks = false;
  std::erase_if(state.physical.features, [&](const std::string& feature) {
    return !IsAlwaysEnabled(feature) && std::ranges::count(handles.features, feature) == 0;
  });
  state.device = {handles.device, [](VkDevice /*borrowed*/) {}};
  state.queue = handles.queue;
  TENON_RETURN_IF_FAILED(Start(state, handles.instance, pipeline_cache));
  return adopted;
}

std::string Device::name() const { return state_->physical.properties.deviceName; }
bool Device::is_software() const { return state_->physical.is_software(); }
std::string Device::Profile() const { return kProfileHeader + state_->physical.Describe(); }
std::string Device::SavePipelineCache() const { return state_->pipelines->Save(); }

DeviceHandles Device::handles() const {
  const PhysicalDevice& physical = state_->physical;
  return {state_->api.GetInstanceProcAddr,
          state_->instance_handle,
          physical.handle,
          state_->device.get(),
          state_->queue,
          physical.queue_family,
          VK_MAKE_API_VERSION(0, 1, physical.minor_version, 0),
          physical.features};
}

Result<std::string> DescribeDevices(const DeviceOptions& options) {
  Result<Survey> survey = FindDevices(options);
  TENON_RETURN_IF_FAILED(survey.status());
  std::string profile = kProfileHeader;
  for (const PhysicalDevice& device : survey->devices)
    profile.append("\n").append(device.Describe());
  return profile;
}

}  // namespace tenon::vulkan
