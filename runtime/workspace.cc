#include "tenon/runtime/workspace.h"

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <new>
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
  for (Header* block = blocks_; block != nullptr;) std::free(std::exchange(block, block->next));
}

Workspace::Stock Workspace::TakeStock(size_t bytes, int threads) {
  Stock stock{.missing = threads, .end = &blocks_};
  bool is_best_own = false;
  for (Header* block = blocks_; block != nullptr; stock.end = &block->next, block = *stock.end) {
    if (block->bytes != bytes) continue;
    const int wanted = block->threads;
    const bool is_own = pthread_equal(block->user, pthread_self()) != 0;
    // What another thread of this loop holds is one of the copies that this thread counts on.
    const bool is_a_copy = wanted == kChangingHands || (wanted > 1 && !is_own);
    stock.missing += (is_a_copy ? 0 : wanted) - 1;
    if (wanted == kFree && (stock.best == nullptr || (is_own && !is_best_own))) {
      stock.best = block;
      is_best_own = is_own;
    }
  }
  return stock;
}

void* Workspace::Allocate(size_t bytes, int threads) {
  if (bytes > SIZE_MAX / 2) return nullptr;
  bytes = BlockSizeFor(bytes);
  // It starts again whenever the stock has changed.
  while (true) {
    const auto [best, missing, end] = TakeStock(bytes, threads);
    if (missing > 0 || best == nullptr) {
      if (void* memory = std::aligned_alloc(alignof(Header), sizeof(Header) + bytes)) {
        Header* none = nullptr;
        if (!end->compare_exchange_strong(none, new (memory) Header{bytes})) std::free(memory);
        continue;
      }
      if (best == nullptr) return nullptr;
    }
    if (int state = kFree; best->threads.compare_exchange_strong(state, kChangingHands)) {
      best->user = pthread_self();
      best->threads = threads;
      return best + 1;
    }
  }
}

void Workspace::Release(void* memory) { (static_cast<Header*>(memory) - 1)->threads = kFree; }

}  // namespace tenon
