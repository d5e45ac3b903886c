#include "tenon/runtime/vulkan/device.h"

#include <string>

#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "tenon/driver/software_device.h"
#include "tenon/ir/gpu.h"
#include "tenon/runtime/abi.h"
#include "tenon/runtime/vulkan/result.h"
#include "tenon/tests/support.h"
#include "tenon/tests/validation.h"

namespace tenon::vulkan {
namespace {

TEST(DeviceTest, IsFoundWithNoSetUpAndDescribesItself) {
  Result<Device> device = Device::Open(Validated());
  ASSERT_EQ(device.status().message, "");
  const GpuDescription gpu = Must(ParseGpuProfile(device->Profile()));
  EXPECT_EQ(gpu.name, device->name());
  EXPECT_EQ(gpu.is_software, device->is_software());
  EXPECT_EQ(gpu.features.size() + gpu.can_fix_subgroup_size + gpu.matrices.size(),
            device->handles().features.size());
  EXPECT_EQ(Must(ParseGpuProfile(*DescribeDevices(WithSoftwareDevice()))).name, gpu.name);
}

TEST(DeviceTest, IgnoresAPipelineCacheThatIsNotItsOwn) {
  DeviceOptions options = Validated();
  options.pipeline_cache = std::string(100, 'x');
  EXPECT_EQ(Device::Open(options).status().message, "");
}

TEST(DeviceTest, NoDriverIsAnError) {
  setenv("VK_DRIVER_FILES", "/no/such/driver.json", /*overwrite=*/1);
  const Result<Device> device = Device::Open(WithSoftwareDevice());
  TenonContext context{};
  EXPECT_EQ(TenonVulkanOpen(&context), TENON_FAILED);
  unsetenv("VK_DRIVER_FILES");
  EXPECT_EQ(device.status().code, ErrorCode::kNoDevice);
  EXPECT_THAT(device.status().message, testing::HasSubstr("no Vulkan driver"));
  EXPECT_THAT(context.error, testing::HasSubstr("cannot start Vulkan"));
}

}  // namespace
}  // namespace tenon::vulkan
