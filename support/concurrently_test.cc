#include "tenon/support/concurrently.h"

#include <sched.h>

#include <chrono>
#include <cstddef>
#include <thread>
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

TEST(ConcurrentlyTest, StartsNoThreadForACallerWithOneCore) {
  std::thread([] {
    cpu_set_t one = {};
    CPU_SET(sched_getcpu(), &one);
    ASSERT_EQ(sched_setaffinity(0, sizeof(one), &one), 0);
    std::vector<std::thread::id> threads(4);
    Concurrently(threads.size(), [&](size_t n) {
      std::this_thread::sleep_for(std::chrono::milliseconds(5));  // Gives a helper its chance.
      threads[n] = std::this_thread::get_id();
    });
    EXPECT_EQ(threads, std::vector(threads.size(), std::this_thread::get_id()));
  }).join();
}

}  // namespace
}  // namespace tenon
