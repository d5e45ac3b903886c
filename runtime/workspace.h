#ifndef TENON_RUNTIME_WORKSPACE_H_
#define TENON_RUNTIME_WORKSPACE_H_

#include <pthread.h>

#include <cstddef>

#include "tenon/runtime/abi.h"

namespace tenon {

// Memory for temporaries. Released blocks are kept for the next call, which then
// neither allocates nor faults pages in. Safe to use from several threads.
class Workspace {
 public:
  Workspace() = default;
  ~Workspace();
  Workspace(const Workspace&) = delete;
  Workspace& operator=(const Workspace&) = delete;

  // Null if there is not that much.
  void* Allocate(size_t bytes);
  void Release(void* memory);

 private:
  // Stands before each block.
  struct alignas(TENON_ALLOCATION_ALIGNMENT) Header {
    size_t bytes;
    Header* next;
  };

  pthread_mutex_t mutex_ = PTHREAD_MUTEX_INITIALIZER;
  Header* free_ = nullptr;  // Smallest first.
};

}  // namespace tenon

#endif  // TENON_RUNTIME_WORKSPACE_H_
