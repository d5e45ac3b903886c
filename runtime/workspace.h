#ifndef TENON_RUNTIME_WORKSPACE_H_
#define TENON_RUNTIME_WORKSPACE_H_

#include <pthread.h>

#include "tenon/runtime/abi.h"

namespace tenon {

// Memory for temporaries. Blocks come in sizes that double, and are kept when released, so a call
// that repeats an earlier one neither allocates nor faults pages in. Safe to use from several
// threads.
class Workspace {
 public:
  Workspace() = default;
  ~Workspace();
  Workspace(const Workspace&) = delete;
  Workspace& operator=(const Workspace&) = delete;

  // Null if there is not that much. It also makes sure of a block for each of the `threads` that
  // could be asking the same, since a later call may use more of them than this one.
  void* Allocate(size_t bytes, int threads = 1);
  void Release(void* memory);

 private:
  // Stands before each block.
  struct alignas(TENON_ALLOCATION_ALIGNMENT) Header {
    size_t bytes;
    Header* next;
    int threads;  // As it was asked for, or 0 while it is free.
    pthread_t user;
  };

  pthread_mutex_t mutex_ = PTHREAD_MUTEX_INITIALIZER;
  Header* blocks_ = nullptr;  // Oldest first, so that the spare ones stay untouched.
};

}  // namespace tenon

#endif  // TENON_RUNTIME_WORKSPACE_H_
