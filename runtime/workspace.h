#ifndef TENON_RUNTIME_WORKSPACE_H_
#define TENON_RUNTIME_WORKSPACE_H_

#include <pthread.h>

#include <atomic>

#include "tenon/runtime/abi.h"

namespace tenon {

// Memory for temporaries. Blocks come in sizes that double, and are kept when released, so a call
// that repeats an earlier one neither allocates nor faults pages in. Threads share it without a
// lock, and each gets back the blocks that it had, which its caches may still hold.
class Workspace {
 public:
  Workspace() = default;
  ~Workspace();
  Workspace(const Workspace&) = delete;
  Workspace& operator=(const Workspace&) = delete;

  // Null if there is not that much. It also makes sure of a block for each of the `threads` that
  // could be asking the same, since a later call may use more of them than this one.
  void* Allocate(size_t bytes, int threads = 1);
  static void Release(void* memory);

 private:
  static constexpr int kFree = 0;
  static constexpr int kChangingHands = -1;

  // Stands before each block.
  struct alignas(TENON_ALLOCATION_ALIGNMENT) Header {
    size_t bytes;
    std::atomic<Header*> next = nullptr;
    std::atomic<int> threads = kFree;  // As it was asked for.
    std::atomic<pthread_t> user{};     // The last one.
  };

  // What one pass over the blocks finds of one size.
  struct Stock {
    Header* best = nullptr;  // Of the free ones.
    int missing = 0;
    std::atomic<Header*>* end = nullptr;
  };

  Stock TakeStock(size_t bytes, int threads);

  std::atomic<Header*> blocks_ = nullptr;  // Oldest first, so that the spare ones stay untouched.
};

}  // namespace tenon

#endif  // TENON_RUNTIME_WORKSPACE_H_
