#include "tenon/support/lists.h"

#include <string>
#include <vector>

#include "gmock/gmock.h"
#include "gtest/gtest.h"

namespace tenon {
namespace {

using testing::ElementsAre;

TEST(ListsTest, MapTakesAFunctionOrAMember) {
  const std::vector<std::string> words = {"a", "", "bcd"};
  EXPECT_THAT(Map(std::vector{std::pair(1, 2), {3, 4}}, &std::pair<int, int>::second),
              ElementsAre(2, 4));
  EXPECT_THAT(
      Map<std::string>(words, [](const std::string& word) { return word.empty() ? "-" : "+"; }),
      ElementsAre("+", "-", "+"));
}

TEST(ListsTest, WithoutKeepsTheOrderOfTheRest) {
  EXPECT_THAT(Without(std::vector{3, 2, 1, 4}, [](int n) { return n % 2 == 0; }),
              ElementsAre(3, 1));
}

}  // namespace
}  // namespace tenon
