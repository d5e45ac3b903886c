#include "tenon/runtime/workspace.h"

#include <bit>

#include "gtest/gtest.h"
#include "tenon/runtime/abi.h"

namespace tenon {
namespace {

TEST(WorkspaceTest, ReusesTheSmallestBlockThatFits) {
  Workspace workspace;
  void* small = workspace.Allocate(100);
  void* large = workspace.Allocate(10000);
  EXPECT_EQ(std::bit_cast<uintptr_t>(small) % TENON_ALLOCATION_ALIGNMENT, 0);
  workspace.Release(small);
  workspace.Release(large);
  EXPECT_EQ(workspace.Allocate(0), small);
  EXPECT_EQ(workspace.Allocate(5000), large);
  workspace.Release(small);
  workspace.Release(large);
}

TEST(WorkspaceTest, TooMuchIsNull) { EXPECT_EQ(Workspace().Allocate(SIZE_MAX - 1), nullptr); }

}  // namespace
}  // namespace tenon
