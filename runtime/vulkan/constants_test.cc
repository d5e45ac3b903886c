#include "tenon/runtime/vulkan/constants.h"

#include <vector>

#include "gtest/gtest.h"

namespace tenon::vulkan {
namespace {

TEST(ConstantsTest, GivesUpOnlyWhatHasNoUser) {
  char first = 0;
  char second = 0;
  Constants constants;
  constants.Add({&first, 1}, &first, 10);
  constants.Add({&first, 2}, &second, 20);
  EXPECT_EQ(constants.Use({&first, 3}), nullptr);
  EXPECT_EQ(constants.Use({&first, 1}), &first);
  EXPECT_TRUE(constants.Release(&first) && constants.Release(&second));
  EXPECT_EQ(constants.idle_bytes(), 20);

  EXPECT_EQ(constants.TakeIdle(), std::vector<void*>{&second});
  EXPECT_FALSE(constants.Release(&second));
  EXPECT_EQ(constants.Use({&first, 2}), nullptr);
  EXPECT_EQ(constants.Use({&first, 1}), &first);
}

}  // namespace
}  // namespace tenon::vulkan
