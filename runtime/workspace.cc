#include "tenon/runtime/workspace.h"

#include <cstdlib>
#include <utility>

namespace tenon {

Workspace::~Workspace() {
  while (free_ != nullptr) std::free(std::exchange(free_, free_->next));
}

void* Workspace::Allocate(size_t bytes) {
  if (bytes > SIZE_MAX / 2) return nullptr;
  pthread_mutex_lock(&mutex_);
  // The first that fits, or else the largest.
  Header** link = &free_;
  while (*link != nullptr && (*link)->bytes < bytes && (*link)->next != nullptr)
    link = &(*link)->next;
  Header* block = *link;
  if (block != nullptr) *link = block->next;
  pthread_mutex_unlock(&mutex_);

  if (block == nullptr || block->bytes < bytes) {
    // Giving up a block that is too small keeps growing sizes from piling up.
    std::free(block);
    const size_t headers = (bytes + sizeof(Header) - 1) / sizeof(Header);
    block =
        static_cast<Header*>(std::aligned_alloc(alignof(Header), (headers + 1) * sizeof(Header)));
    if (block == nullptr) return nullptr;
    block->bytes = headers * sizeof(Header);
  }
  return block + 1;
}

void Workspace::Release(void* memory) {
  Header* block = static_cast<Header*>(memory) - 1;
  pthread_mutex_lock(&mutex_);
  Header** link = &free_;
  while (*link != nullptr && (*link)->bytes < block->bytes) link = &(*link)->next;
  block->next = std::exchange(*link, block);
  pthread_mutex_unlock(&mutex_);
}

}  // namespace tenon
