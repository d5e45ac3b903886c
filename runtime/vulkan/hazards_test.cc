#include "tenon/runtime/vulkan/hazards.h"

#include <array>

#include "gtest/gtest.h"
#include "tenon/runtime/abi.h"

namespace tenon::vulkan {
namespace {

TEST(HazardsTest, OnlyOverlapWithAWriteNeedsABarrier) {
  int a = 0;
  int b = 0;
  Hazards hazards;
  const auto add = [&](TenonRange range, bool is_write) {
    return hazards.Add(std::array{Use{range, is_write}});
  };
  EXPECT_FALSE(add({&a, 0, 8}, false));
  EXPECT_FALSE(add({&a, 0, 8}, false));
  EXPECT_FALSE(add({&a, 8, 8}, true));
  EXPECT_FALSE(add({&b, 0, 16}, true));
  EXPECT_TRUE(add({&a, 7, 1}, true));
  EXPECT_FALSE(add({&b, 0, 16}, false));
  EXPECT_TRUE(add({&a, 0, 8}, false));
}

}  // namespace
}  // namespace tenon::vulkan
