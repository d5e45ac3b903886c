#include "tenon/support/check.h"

#include <stdexcept>

#include "gmock/gmock.h"
#include "gtest/gtest.h"

namespace tenon {
namespace {

TEST(Check, ThrowsTheConditionThatFails) {
  const auto check = [](int lanes) { TENON_CHECK(lanes > 1); };
  EXPECT_NO_THROW(check(2));
  EXPECT_THAT([&] { check(1); }, testing::ThrowsMessage<std::logic_error>(
                                     testing::HasSubstr("check_test.cc: lanes > 1 does not hold")));
}

}  // namespace
}  // namespace tenon
