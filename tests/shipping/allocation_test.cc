
#include <atomic>
#include <cstdint>
#include <utility>
#include <vector>

#include "gtest/gtest.h"
#include "tests/shipping/stages.h"

namespace tenon {
namespace {

std::atomic<int> allocations;

// The linker sends the calls of the kernel and the runtime through these.
extern "C" {
void* __real_aligned_alloc(size_t alignment, size_t bytes);
void* __real_calloc(size_t count, size_t bytes);
void* __real_malloc(size_t bytes);

void* __wrap_aligned_alloc(size_t alignment, size_t bytes) {
  ++allocations;
  return __real_aligned_alloc(alignment, bytes);
}
void* __wrap_calloc(size_t count, size_t bytes) {
  ++allocations;
  return __real_calloc(count, bytes);
}
void* __wrap_malloc(size_t bytes) {
  ++allocations;
  return __real_malloc(bytes);
}
}

class AllocationTest : public testing::Test {
 protected:
  static constexpr int kRows = 16;
  static constexpr int kWidth = 20000;

  void Call(TenonContext* context) {
    int64_t shape[] = {kRows, kWidth};
    const DLTensor a = {input_.data(), {kDLCPU, 0}, 2, {kDLInt, 32, 1}, shape};
    const DLTensor b = {output_.data(), {kDLCPU, 0}, 2, {kDLInt, 32, 1}, shape};
    input_.back() += 1;
    ASSERT_EQ(stages(context, &a, &b), TENON_OK);
    ASSERT_EQ(output_.front(), input_.back() * 2 + 1);
  }

 private:
  std::vector<int32_t> input_ = std::vector<int32_t>(kRows * kWidth);
  std::vector<int32_t> output_ = input_;
};

TEST_F(AllocationTest, OnlyTheFirstCallAllocates) {
  for (const int threads : {1, 2, 7}) {
    TenonContext* context = TenonContextCreate(threads);
    allocations = 0;
    Call(context);
    EXPECT_GE(allocations.exchange(0), 2);
    for (int i = 0; i < 100; ++i) Call(context);
    EXPECT_EQ(allocations, 0) << threads << " threads";
    TenonContextDestroy(context);
  }
}

TEST_F(AllocationTest, TheCallerCanSupplyMemoryAndThreads) {
  struct Mine {
    alignas(TENON_ALLOCATION_ALIGNMENT) char memory[4 << 20];
    size_t used;
    int live;
    int loops;
  };
  static Mine mine;
  TenonContext context = {
      .parallel_for =
          [](TenonContext*, TenonTask task, void* closure, int64_t count, int64_t) {
            ++mine.loops;
            return task(closure, count / 2, count) | task(closure, 0, count / 2);
          },
      .allocate = [](TenonContext*, size_t bytes) -> void* {
        ++mine.live;
        return mine.memory + std::exchange(mine.used, (mine.used + bytes + 63) / 64 * 64);
      },
      .release = [](TenonContext*, void*) { --mine.live; }};
  allocations = 0;
  Call(&context);
  EXPECT_EQ(allocations, 0);
  EXPECT_GT(mine.used, 0);
  EXPECT_GT(mine.loops, 0);
  EXPECT_EQ(mine.live, 0);
}

}  // namespace
}  // namespace tenon
