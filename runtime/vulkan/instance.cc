#include "tenon/runtime/vulkan/instance.h"

#include <dlfcn.h>

#include <cstdint>
#include <cstring>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "tenon/runtime/vulkan/api.h"
#include "tenon/runtime/vulkan/result.h"

namespace tenon::vulkan {
namespace {

constexpr const char* kValidationLayer = "VK_LAYER_KHRONOS_validation";

// The library stays loaded: drivers leave threads and exit handlers behind.
PFN_vkGetInstanceProcAddr LoadEntryPoint(const std::string& library, const char* name) {
  void* handle = dlopen(library.c_str(), RTLD_NOW | RTLD_LOCAL);
  return handle == nullptr ? nullptr
                           : reinterpret_cast<PFN_vkGetInstanceProcAddr>(dlsym(handle, name));
}

bool Offers(const Api& api, const char* extension) {
  const auto enumerate = reinterpret_cast<PFN_vkEnumerateInstanceExtensionProperties>(
      api.GetInstanceProcAddr(VK_NULL_HANDLE, "vkEnumerateInstanceExtensionProperties"));
  return Includes(ListOf<VkExtensionProperties>([&](uint32_t* count, VkExtensionProperties* items) {
                    enumerate(nullptr, count, items);
                  }),
                  extension);
}

VkBool32 Forward(VkDebugUtilsMessageSeverityFlagBitsEXT /*severity*/,
                 VkDebugUtilsMessageTypeFlagsEXT /*type*/,
                 const VkDebugUtilsMessengerCallbackDataEXT* data, void* reporter) {
  // The loader's own remarks are about the machine's other drivers.
  if (data->pMessageIdName == nullptr || std::strcmp(data->pMessageIdName, "Loader Message") != 0)
    (*static_cast<Instance::Reporter*>(reporter))(data->pMessage);
  return VK_FALSE;
}

}  // namespace

Result<std::unique_ptr<Instance>> Instance::Create(const std::string& loader,
                                                   const std::string& extra_driver,
                                                   Reporter validate) {
  auto instance = std::make_unique<Instance>();
  instance->validate_ = std::move(validate);
  instance->api_.GetInstanceProcAddr = LoadEntryPoint(loader, "vkGetInstanceProcAddr");
  if (instance->api_.GetInstanceProcAddr == nullptr)
    return Status{ErrorCode::kNoDevice,
                  "cannot start Vulkan: its loader, " + loader + ", was not found"};
  TENON_RETURN_IF_FAILED(instance->Start(
      extra_driver.empty() ? nullptr : LoadEntryPoint(extra_driver, "vk_icdGetInstanceProcAddr")));
  return instance;
}

Status Instance::Start(PFN_vkGetInstanceProcAddr software_driver) {
  const VkApplicationInfo application{.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO,
                                      .pEngineName = "Tenon",
                                      .apiVersion = VK_API_VERSION_1_3};
  VkInstanceCreateInfo info{.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                            .pApplicationInfo = &application};
  std::vector<const char*> extensions;

  // The loader hides drivers such as MoltenVK from a program that does not ask for them.
  if (Offers(api_, VK_KHR_PORTABILITY_ENUMERATION_EXTENSION_NAME)) {
    info.flags = VK_INSTANCE_CREATE_ENUMERATE_PORTABILITY_BIT_KHR;
    extensions.push_back(VK_KHR_PORTABILITY_ENUMERATION_EXTENSION_NAME);
  }

  const VkDirectDriverLoadingInfoLUNARG driver{
      .sType = VK_STRUCTURE_TYPE_DIRECT_DRIVER_LOADING_INFO_LUNARG,
      .pfnGetInstanceProcAddr = software_driver};
  const VkDirectDriverLoadingListLUNARG drivers{
      .sType = VK_STRUCTURE_TYPE_DIRECT_DRIVER_LOADING_LIST_LUNARG,
      .mode = VK_DIRECT_DRIVER_LOADING_MODE_INCLUSIVE_LUNARG,
      .driverCount = 1,
      .pDrivers = &driver};
  if (software_driver != nullptr) {
    info.pNext = &drivers;
    extensions.push_back(VK_LUNARG_DIRECT_DRIVER_LOADING_EXTENSION_NAME);
  }

  const VkBool32 on = VK_TRUE;
  const VkLayerSettingEXT checks[] = {
      {kValidationLayer, "validate_sync", VK_LAYER_SETTING_TYPE_BOOL32_EXT, 1, &on},
      {kValidationLayer, "syncval_shader_accesses_heuristic", VK_LAYER_SETTING_TYPE_BOOL32_EXT, 1,
       &on}};
  const VkLayerSettingsCreateInfoEXT settings{VK_STRUCTURE_TYPE_LAYER_SETTINGS_CREATE_INFO_EXT,
                                              info.pNext, std::size(checks), checks};
  VkDebugUtilsMessengerCreateInfoEXT messenger{
      .sType = VK_STRUCTURE_TYPE_DEBUG_UTILS_MESSENGER_CREATE_INFO_EXT,
      .pNext = &settings,
      .messageSeverity = VK_DEBUG_UTILS_MESSAGE_SEVERITY_WARNING_BIT_EXT |
                         VK_DEBUG_UTILS_MESSAGE_SEVERITY_ERROR_BIT_EXT,
      .messageType = VK_DEBUG_UTILS_MESSAGE_TYPE_GENERAL_BIT_EXT |
                     VK_DEBUG_UTILS_MESSAGE_TYPE_VALIDATION_BIT_EXT |
                     VK_DEBUG_UTILS_MESSAGE_TYPE_PERFORMANCE_BIT_EXT,
      .pfnUserCallback = Forward,
      .pUserData = &validate_};
  if (validate_) {
    info.pNext = &messenger;
    info.enabledLayerCount = 1;
    info.ppEnabledLayerNames = &kValidationLayer;
    extensions.insert(extensions.end(),
                      {VK_EXT_DEBUG_UTILS_EXTENSION_NAME, VK_EXT_LAYER_SETTINGS_EXTENSION_NAME});
  }

  info.enabledExtensionCount = extensions.size();
  info.ppEnabledExtensionNames = extensions.data();
  const auto create = reinterpret_cast<PFN_vkCreateInstance>(
      api_.GetInstanceProcAddr(VK_NULL_HANDLE, "vkCreateInstance"));
  VkInstance handle = VK_NULL_HANDLE;
  TENON_RETURN_IF_FAILED(StatusOf(create(&info, nullptr, &handle), "start Vulkan"));
  handle_ = handle;
  api_.LoadFor(handle_);
  if (!validate_) return {};
  messenger.pNext = nullptr;
  const auto listen = reinterpret_cast<PFN_vkCreateDebugUtilsMessengerEXT>(
      api_.GetInstanceProcAddr(handle_, "vkCreateDebugUtilsMessengerEXT"));
  return StatusOf(listen(handle_, &messenger, nullptr, &messenger_),
                  "listen to the validation layer");
}

Instance::~Instance() {
  if (messenger_ != VK_NULL_HANDLE) {
    reinterpret_cast<PFN_vkDestroyDebugUtilsMessengerEXT>(api_.GetInstanceProcAddr(
        handle_, "vkDestroyDebugUtilsMessengerEXT"))(handle_, messenger_, nullptr);
  }
  if (handle_ != VK_NULL_HANDLE) api_.DestroyInstance(handle_, nullptr);
}

}  // namespace tenon::vulkan
