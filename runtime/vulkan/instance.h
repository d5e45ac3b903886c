#ifndef TENON_RUNTIME_VULKAN_INSTANCE_H_
#define TENON_RUNTIME_VULKAN_INSTANCE_H_

#include <functional>
#include <memory>
#include <string>
#include <string_view>

#include "tenon/runtime/vulkan/api.h"
#include "tenon/runtime/vulkan/result.h"
#include "vulkan/vulkan_core.h"

namespace tenon::vulkan {

// A VkInstance, with the loader that made it.
class Instance {
 public:
  using Reporter = std::function<void(std::string_view message)>;

  // `loader` is the name or the path of a library. So is `extra_driver`, which joins the system's
  // drivers unless it is empty.
  static Result<std::unique_ptr<Instance>> Create(const std::string& loader,
                                                  const std::string& extra_driver,
                                                  Reporter validate);

  Instance() = default;
  Instance(const Instance&) = delete;
  Instance& operator=(const Instance&) = delete;
  ~Instance();

  VkInstance handle() const { return handle_; }
  const Api& api() const { return api_; }

 private:
  Status Start(PFN_vkGetInstanceProcAddr software_driver);

  Api api_;
  Reporter validate_;
  VkInstance handle_ = VK_NULL_HANDLE;
  VkDebugUtilsMessengerEXT messenger_ = VK_NULL_HANDLE;
};

}  // namespace tenon::vulkan

#endif  // TENON_RUNTIME_VULKAN_INSTANCE_H_
