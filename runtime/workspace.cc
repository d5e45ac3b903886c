#include "tenon/runtime/workspace.h"

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <utility>

namespace tenon {
namespace {

// Pages that are never touched cost nothing, but the system may refuse to promise too many.
constexpr size_t kLargeBytes = size_t{64} << 20;

size_t BlockSizeFor(size_t bytes) {
  if (bytes <= kLargeBytes)
    return std::bit_ceil(std::max<size_t>(bytes, TENON_ALLOCATION_ALIGNMENT));
  const size_t step = std::bit_floor(bytes) / 4;
  return (bytes + step - 1) / step * step;
}

}  // namespace

Workspace::~Workspace() {
  while (blocks_ != nullptr) std::free(std::exchange(blocks_, blocks_->next));
}

void* Workspace::Allocate(size_t bytes, int threads) {
  if (bytes > SIZE_MAX / 2) return nullptr;
  bytes = BlockSizeFor(bytes);
  const pthread_t self = pthread_self();
  pthread_mutex_lock(&mutex_);
  Header* found = nullptr;
  int missing = threads;
  Header** link = &blocks_;
  for (; *link != nullptr; link = &(*link)->next) {
    Header* block = *link;
    if (block->bytes != bytes) continue;
    // What another thread of this loop holds is one of the copies that this thread counts on.
    const bool is_a_copy = block->threads > 1 && pthread_equal(block->user, self) == 0;
    missing += (is_a_copy ? 0 : block->threads) - 1;
    if (block->threads == 0 && found == nullptr) found = block;
  }
  for (; missing > 0 || found == nullptr; --missing, link = &(*link)->next) {
    *link = static_cast<Header*>(std::aligned_alloc(alignof(Header), sizeof(Header) + bytes));
    if (*link == nullptr) break;
    **link = {bytes};
    if (found == nullptr) found = *link;
  }
  if (found != nullptr) {
    found->threads = threads;
    found->user = self;
  }
  pthread_mutex_unlock(&mutex_);
  return found != nullptr ? found + 1 : nullptr;
}

void Workspace::Release(void* memory) {
  pthread_mutex_lock(&mutex_);
  (static_cast<Header*>(memory) - 1)->threads = 0;
  pthread_mutex_unlock(&mutex_);
}

}  // namespace tenon
