#include "tenon/ir/concurrently.h"

#include <cstddef>
#include <vector>

#include "gtest/gtest.h"

namespace tenon {
namespace {

TEST(ConcurrentlyTest, MakesEachCallOnce) {
  for (const size_t count : {0, 1, 2, 1000}) {
    std::vector<int> calls(count);
    Concurrently(count, [&](size_t n) { ++calls.at(n); });
    EXPECT_EQ(calls, std::vector<int>(count, 1));
  }
}

}  // namespace
}  // namespace tenon
