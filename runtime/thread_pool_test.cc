#include "tenon/runtime/thread_pool.h"

#include <sched.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <chrono>
#include <cstdint>
#include <functional>
#include <thread>
#include <vector>

#include "gtest/gtest.h"
#include "tenon/runtime/abi.h"

namespace tenon {
namespace {

constexpr int64_t kHeavy = 1 << 20;

template <class Body>
int32_t ForEachIndex(ThreadPool& pool, int64_t count, int64_t work, Body body) {
  const TenonTask task = [](void* closure, int64_t begin, int64_t end) {
    int32_t status = TENON_OK;
    for (int64_t i = begin; i < end; ++i) status |= (*static_cast<Body*>(closure))(i);
    return status;
  };
  return pool.Run(task, &body, count, work);
}

bool CoversEachIndexOnce(ThreadPool& pool, int count) {
  std::vector<int> visits(count);
  ForEachIndex(pool, count, kHeavy, [&](int64_t i) { return ++visits[i], TENON_OK; });
  return visits == std::vector<int>(count, 1);
}

// Only returns if two threads are in the loop at once.
void Rendezvous(ThreadPool& pool, const std::function<void()>& on_each = [] {}) {
  std::atomic<int> arrived = 0;
  ForEachIndex(pool, 2, kHeavy, [&](int64_t /*i*/) {
    on_each();
    for (++arrived; arrived < 2;) std::this_thread::yield();
    return TENON_OK;
  });
}

TEST(ThreadPoolTest, CoversEachIndexOnce) {
  ThreadPool pool(3);
  for (int count = 0; count < 1000; ++count) ASSERT_TRUE(CoversEachIndexOnce(pool, count)) << count;
}

TEST(ThreadPoolTest, TheCallerWorksBesideAWorkerThatHadGoneToSleep) {
  ThreadPool pool(2);
  Rendezvous(pool);
  std::this_thread::sleep_for(std::chrono::milliseconds(20));
  std::atomic<int> on_caller = 0;
  Rendezvous(pool, [&, caller = std::this_thread::get_id()] {
    on_caller += std::this_thread::get_id() == caller;
  });
  EXPECT_EQ(on_caller, 1);
}

TEST(ThreadPoolTest, ASmallJobIsOneCall) {
  ThreadPool pool(2);
  int calls = 0;
  pool.Run([](void* count, int64_t /*begin*/,
              int64_t /*end*/) { return ++*static_cast<int*>(count) * 0; },
           &calls, 100, 1);
  EXPECT_EQ(calls, 1);
}

TEST(ThreadPoolTest, ReportsAFailure) {
  ThreadPool pool(2);
  EXPECT_EQ(
      ForEachIndex(pool, 100, kHeavy, [](int64_t i) { return i == 77 ? TENON_FAILED : TENON_OK; }),
      TENON_FAILED);
  EXPECT_TRUE(CoversEachIndexOnce(pool, 100));
}

TEST(ThreadPoolTest, TakesNestedLoopsAndTwoCallers) {
  ThreadPool pool(2);
  const auto nested = [&] {
    EXPECT_EQ(ForEachIndex(pool, 500, kHeavy,
                           [&](int64_t /*i*/) {
                             return CoversEachIndexOnce(pool, 50) ? TENON_OK : TENON_FAILED;
                           }),
              TENON_OK);
  };
  std::thread other(nested);
  nested();
  other.join();
}

TEST(ThreadPoolTest, AForkedChildGetsNewWorkersInsideItsMask) {
  ThreadPool pool(2);
  Rendezvous(pool);
  const pid_t child = fork();
  if (child == 0) {
    cpu_set_t one;
    CPU_ZERO(&one);
    const int cpu = sched_getcpu();
    CPU_SET(cpu, &one);
    sched_setaffinity(0, sizeof(one), &one);
    std::atomic<int> strays = 0;
    Rendezvous(pool, [&] { strays += sched_getcpu() != cpu; });
    _exit(strays);
  }
  int status = -1;
  waitpid(child, &status, 0);
  EXPECT_EQ(status, 0);
}

TEST(ThreadPoolTest, AChildThatIsForkedDuringALoopGetsNewWorkers) {
  ThreadPool pool(2);
  std::atomic<bool> is_inside = false;
  std::atomic<bool> has_forked = false;
  std::thread caller([&] {
    Rendezvous(pool, [&] {
      for (is_inside = true; !has_forked;) std::this_thread::yield();
    });
  });
  while (!is_inside) std::this_thread::yield();
  const pid_t child = fork();
  if (child == 0) {
    // Without a worker to meet, it would wait for ever.
    alarm(60);
    Rendezvous(pool);
    _exit(0);
  }
  has_forked = true;
  caller.join();
  int status = -1;
  waitpid(child, &status, 0);
  EXPECT_EQ(status, 0);
}

TEST(ThreadPoolTest, TwoProcessesWorkAtOnceAndPinNoThread) {
  cpu_set_t allowed;
  sched_getaffinity(0, sizeof(allowed), &allowed);
  const auto works = [&] {
    ThreadPool pool(2);
    std::atomic<bool> right = true;
    for (int count = 0; count < 500; ++count) right = CoversEachIndexOnce(pool, count) && right;
    Rendezvous(pool, [&] {
      cpu_set_t own;
      sched_getaffinity(0, sizeof(own), &own);
      if (!CPU_EQUAL(&own, &allowed)) right = false;
    });
    return right.load();
  };
  const pid_t child = fork();
  if (child == 0) _exit(works() ? 0 : 1);
  EXPECT_TRUE(works());
  int status = -1;
  waitpid(child, &status, 0);
  EXPECT_EQ(status, 0);
}

TEST(ThreadPoolTest, EachThreadStartsOnItsOwnShare) {
  ThreadPool pool(2);
  const std::thread::id caller = std::this_thread::get_id();
  std::atomic<int> started = 0;
  std::array<int64_t, 2> firsts = {-1, -1};
  ForEachIndex(pool, 100, kHeavy, [&](int64_t i) {
    int64_t& first = firsts[std::this_thread::get_id() == caller ? 0 : 1];
    if (first < 0) {
      first = i;
      for (++started; started < 2;) std::this_thread::yield();
    }
    return TENON_OK;
  });
  EXPECT_EQ(firsts[0], 0);
  EXPECT_EQ(firsts[1], 50);
}

}  // namespace
}  // namespace tenon
