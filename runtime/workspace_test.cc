#include "tenon/runtime/workspace.h"

#include <bit>
#include <set>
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
    workspace.Release(small);
    void* large = workspace.Allocate(30000);
    workspace.Release(large);
    workspace.Release(medium);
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
    workspace.Release(*blocks.insert(workspace.Allocate(bytes)).first);
  EXPECT_EQ(blocks.size(), 7);
}

TEST(WorkspaceTest, TooMuchIsNull) { EXPECT_EQ(Workspace().Allocate(SIZE_MAX - 1), nullptr); }

}  // namespace
}  // namespace tenon
