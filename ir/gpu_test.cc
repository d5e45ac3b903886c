#include "tenon/ir/gpu.h"

#include <utility>

#include "absl/strings/str_cat.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "tenon/tests/support.h"

namespace tenon {
namespace {

using testing::HasSubstr;

TEST(GpuTest, ReadsTheFirstDeviceAndKeepsDefaultsForTheRest) {
  const GpuDescription gpu =
      Must(ParseGpuProfile("\xEF\xBB\xBF# note\r\ntenon_gpu_profile = 1\r\n\r\n[a = b "
                           "(1)]\r\ntype=software\r\nvulkan = 1.4\r\n"
                           "max_workgroups = 1 2\t3\r\nfeatures = shaderInt64\r\nfeatures "
                           "=\r\n[other]\r\nmax_invocations = 5"));
  EXPECT_EQ(gpu.name, "a = b (1)");
  EXPECT_TRUE(gpu.is_software);
  EXPECT_EQ(gpu.vulkan_minor, 3);
  EXPECT_THAT(gpu.max_workgroups, testing::ElementsAre(1, 2, 3));
  EXPECT_THAT(gpu.features, testing::ElementsAre(GpuFeature::kInt64));
  EXPECT_EQ(gpu.max_invocations, 128);
}

TEST(GpuTest, AMistakeIsLocated) {
  const std::pair<const char*, const char*> kCases[] = {
      {"max_invocation = 3", "p:3:1: error: a GPU profile has no 'max_invocation'"},
      {"max_invocations = -3", "p:3:19: error: expected a number"},
      {"max_invocations", "p:3:16: error: expected 1 number"},
      {"features = cooperativeMatrix:float16:16x0x16", "three powers of two"},
      {"features = subgroupSize:12", "a power of two"},
      {"vulkan = 1.0", "from 1.1 on"},
      {"features = shaderInt64 warp", "p:3:24: error: unknown feature"}};
  for (const auto& [line, expected] : kCases)
    EXPECT_THAT(MessageOf(ParseGpuProfile(absl::StrCat("tenon_gpu_profile = 1\n[x]\n", line), "p")),
                HasSubstr(expected));
  EXPECT_THAT(MessageOf(ParseGpuProfile("tenon_gpu_profile = 2\n[x]")), HasSubstr("format 1"));
  EXPECT_THAT(MessageOf(ParseGpuProfile("{}")), HasSubstr("starts with"));
  EXPECT_THAT(MessageOf(ParseGpuProfile("")), HasSubstr("no device"));
}

TEST(GpuTest, HasTwoBuiltInProfiles) {
  EXPECT_FALSE(BuiltInGpu("portable")->Has(GpuFeature::kInt64));
  EXPECT_EQ(BuiltInGpu("nvidia")->subgroup_size, 32);
  EXPECT_EQ(BuiltInGpu("nvidia")->MatrixFor(kInt8)->k, 32);
  EXPECT_FALSE(BuiltInGpu("other"));
}

}  // namespace
}  // namespace tenon
