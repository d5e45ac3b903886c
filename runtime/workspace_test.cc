#include "tenon/runtime/workspace.h"

#include <sys/resource.h>
#include <unistd.h>

#include <bit>
#include <cmath>
#include <fstream>
#include <set>
#include <thread>
#include <vector>

#include "gtest/gtest.h"
#include "tenon/runtime/abi.h"

namespace tenon {
namespace {

TEST(WorkspaceTest, ARepeatedCallGetsTheSameBlocks) {
  Workspace workspace;
  const auto call = [&] {
    void* small = workspace.Allocate(100);
    void* medium = workspace.Allocate(2000);
    Workspace::Release(small);
    void* large = workspace.Allocate(30000);
    Workspace::Release(large);
    Workspace::Release(medium);
    return std::vector{small, medium, large};
  };
  const std::vector<void*> first = call();
  EXPECT_EQ(std::bit_cast<uintptr_t>(first[0]) % TENON_ALLOCATION_ALIGNMENT, 0);
  EXPECT_EQ(call(), first);
}

TEST(WorkspaceTest, GrowingSizesShareBlocks) {
  Workspace workspace;
  std::set<void*> blocks;
  for (size_t bytes = 0; bytes <= 4096; ++bytes)
    Workspace::Release(*blocks.insert(workspace.Allocate(bytes)).first);
  EXPECT_EQ(blocks.size(), 7);
}

TEST(WorkspaceTest, TooMuchIsNull) { EXPECT_EQ(Workspace().Allocate(SIZE_MAX - 1), nullptr); }

TEST(WorkspaceTest, AThreadGetsBackItsOwnBlock) {
  Workspace workspace;
  void* oldest = nullptr;
  std::thread([&] { oldest = workspace.Allocate(100, 2); }).join();
  void* own = workspace.Allocate(100, 2);
  Workspace::Release(oldest);
  Workspace::Release(own);
  EXPECT_EQ(workspace.Allocate(100, 2), own);
}

TEST(WorkspaceTest, NoTwoThreadsHoldOneBlock) {
  constexpr int kThreads = 4;
  Workspace workspace;
  std::vector<std::thread> threads(kThreads);
  for (int self = 0; self < kThreads; ++self) {
    threads[self] = std::thread([&workspace, self] {
      for (int turn = 0; turn < 20000; ++turn) {
        auto* block = static_cast<int*>(workspace.Allocate(64 << turn % 3, kThreads));
        *block = self;
        std::this_thread::yield();
        ASSERT_EQ(*block, self);
        Workspace::Release(block);
      }
    });
  }
  for (std::thread& thread : threads) thread.join();
}

TEST(WorkspaceTest, LargeBlocksFollowTheLargestCall) {
  Workspace workspace;
  for (size_t megabytes = 4; megabytes < 128; megabytes += 4)
    Workspace::Release(workspace.Allocate(megabytes << 20));
  void* largest = workspace.Allocate(128 << 20);
  Workspace::Release(largest);
  // Any of the earlier blocks would have fitted these better.
  for (const size_t megabytes : {4, 20, 64}) {
    void* block = workspace.Allocate(megabytes << 20);
    EXPECT_EQ(block, largest);
    Workspace::Release(block);
  }
}

// A sanitizer's allocator reserves its address space ahead, so a limit on that tells nothing there.
#ifndef NDEBUG_SANITIZER
TEST(WorkspaceTest, IdleBlocksGoBeforeAFailure) {
  const auto under_a_cap = [] {
    Workspace workspace;
    std::vector<void*> blocks(8);
    for (void*& block : blocks) block = workspace.Allocate(64 << 20);
    for (void* block : blocks) Workspace::Release(block);
    size_t pages = 0;
    std::ifstream("/proc/self/statm") >> pages;
    const rlimit cap{pages * getpagesize() + (16 << 20), RLIM_INFINITY};
    setrlimit(RLIMIT_AS, &cap);
    _exit(workspace.Allocate(384 << 20) != nullptr && workspace.Allocate(384 << 20) == nullptr ? 0
                                                                                               : 1);
  };
  EXPECT_EXIT(under_a_cap(), testing::ExitedWithCode(0), "");
}
#endif

}  // namespace
}  // namespace tenon
