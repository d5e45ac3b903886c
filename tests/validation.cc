#include "tenon/tests/validation.h"

#include <string_view>

#include "gtest/gtest.h"
#include "tenon/driver/software_device.h"
#include "tenon/runtime/vulkan/device.h"

namespace tenon {

vulkan::DeviceOptions Validated() {
  setenv("VK_ADD_LAYER_PATH", TENON_VULKAN_PREFIX "/share/vulkan/explicit_layer.d",
         /*overwrite=*/1);
  vulkan::DeviceOptions options = WithSoftwareDevice();
  options.validate = [](std::string_view message) { ADD_FAILURE() << message; };
  return options;
}

}  // namespace tenon
