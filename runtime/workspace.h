#ifndef TENON_RUNTIME_WORKSPACE_H_
#define TENON_RUNTIME_WORKSPACE_H_

#include <pthread.h>

#include <atomic>

#include "tenon/runtime/abi.h"

namespace tenon {

// Memory for temporaries. Blocks are kept when released, so a call that repeats an earlier one
// neither allocates nor faults pages in. Threads share it without a lock, and each gets back the
// blocks that it had, which its caches may still hold.
//
// Small blocks come in sizes that double. A large block serves any large request that fits in it,
// and is replaced for one that does not fit, so the memory that is held follows the largest call.
class Workspace {
 public:
  Workspace() = default;
  ~Workspace();
  Workspace(const Workspace&) = delete;
  Workspace& operator=(const Workspace&) = delete;

  // Null if there is not enough memory, even with all idle blocks freed. It also reserves a block
  // for each of the `threads` that could make the same request, since a later call may run on more
  // of them than this one does.
  void* Allocate(size_t bytes, int threads = 1);
  static void Release(void* memory);

 private:
  static constexpr int kFree = 0;
  static constexpr int kChangingHands = -1;

  // A place for one block. Slots last as long as the workspace, since other threads may be reading
  // them.
  struct alignas(TENON_ALLOCATION_ALIGNMENT) Slot {
    // Only the thread that has claimed the slot may use the memory, or change these two.
    Slot** memory = nullptr;  // It starts with the slot's address, padded to the alignment.
    std::atomic<size_t> bytes = 0;
    std::atomic<Slot*> next = nullptr;
    std::atomic<int> threads = kFree;  // While in use, the `threads` of the request.
    std::atomic<pthread_t> user{};     // The thread that had the block last.

    bool Claim();
    // Frees the block, and allocates one of `new_bytes` unless that is 0. Returns whether it has a
    // block.
    bool Refill(size_t new_bytes);
  };

  // What one pass over the slots finds for one size.
  struct Stock {
    Slot* best = nullptr;       // Of the free ones that suit.
    Slot* to_refill = nullptr;  // The largest that is free and outgrown, or else an empty one.
    int missing = 0;
    std::atomic<Slot*>* end = nullptr;
  };
  Stock TakeStock(size_t bytes, int threads);
  // Returns false if there is no memory. Either way, the stock may have changed.
  static bool AddBlock(const Stock& stock, size_t bytes);
  // Returns whether there were any.
  bool FreeIdleBlocks();

  std::atomic<Slot*> slots_ = nullptr;  // Oldest first, so that the spare ones stay untouched.
};

}  // namespace tenon

#endif  // TENON_RUNTIME_WORKSPACE_H_
