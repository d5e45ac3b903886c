#include "tenon/runtime/workspace.h"

#include <bit>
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

}  // namespace
}  // namespace tenon
