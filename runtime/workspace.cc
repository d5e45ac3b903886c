#include "tenon/runtime/workspace.h"

#include <sys/mman.h>

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <new>
#include <utility>

namespace tenon {
namespace {

constexpr ptrdiff_t kHeaderWords = TENON_ALLOCATION_ALIGNMENT / sizeof(void*);
// Blocks up to this size add up to little, whatever sizes the calls have.
constexpr size_t kSmallBytes = size_t{2} << 20;

// Pages that are never touched cost nothing, but the system may refuse to promise too many.
size_t BlockSizeFor(size_t bytes) {
  if (bytes <= kSmallBytes)
    return std::bit_ceil(std::max<size_t>(bytes, TENON_ALLOCATION_ALIGNMENT));
  const size_t step = std::bit_floor(bytes) / 8;
  return (bytes + step - 1) / step * step;
}

}  // namespace

bool Workspace::Slot::Claim() {
  int state = kFree;
  return threads.compare_exchange_strong(state, kChangingHands);
}

bool Workspace::Slot::Refill(size_t new_bytes) {
  std::free(static_cast<void*>(memory));
  memory = static_cast<Slot**>(
      new_bytes == 0
          ? nullptr
          : std::aligned_alloc(TENON_ALLOCATION_ALIGNMENT, TENON_ALLOCATION_ALIGNMENT + new_bytes));
  if (memory != nullptr) *memory = this;
  // Large pages save most of the misses of the TLB, and most of the first call's faults.
  if (memory != nullptr && new_bytes > kSmallBytes) {
    const size_t skipped = -reinterpret_cast<uintptr_t>(memory) % kSmallBytes;
    madvise(reinterpret_cast<char*>(memory) + skipped,
            (new_bytes - skipped) / kSmallBytes * kSmallBytes, MADV_HUGEPAGE);
  }
  bytes = memory != nullptr ? new_bytes : 0;
  return memory != nullptr;
}

Workspace::~Workspace() {
  for (Slot* slot = slots_; slot != nullptr;) {
    slot->Refill(0);
    std::free(std::exchange(slot, slot->next));
  }
}

Workspace::Stock Workspace::TakeStock(size_t bytes, int threads) {
  Stock stock{.missing = threads, .end = &slots_};
  std::pair<size_t, bool> best_rank;
  for (Slot* slot = slots_; slot != nullptr; stock.end = &slot->next, slot = *stock.end) {
    const size_t room = slot->bytes;
    const int wanted = slot->threads;
    if (room != bytes && (bytes <= kSmallBytes || room < bytes)) {
      const bool may_refill =
          wanted == kFree && (room == 0 || (room > kSmallBytes && room < bytes));
      if (may_refill && (stock.to_refill == nullptr || room > stock.to_refill->bytes))
        stock.to_refill = slot;
      continue;
    }
    const bool is_own = pthread_equal(slot->user, pthread_self()) != 0;
    // A block that another thread of this loop holds counts as one of the `threads` blocks.
    const bool is_a_copy = wanted == kChangingHands || (wanted > 1 && !is_own);
    stock.missing += (is_a_copy ? 0 : wanted) - 1;
    if (const std::pair rank(room, !is_own);
        wanted == kFree && (stock.best == nullptr || rank < best_rank)) {
      stock.best = slot;
      best_rank = rank;
    }
  }
  return stock;
}

bool Workspace::AddBlock(const Stock& stock, size_t bytes) {
  if (Slot* slot = stock.to_refill) {
    if (!slot->Claim()) return true;
    const bool has_block = slot->bytes >= bytes || slot->Refill(bytes);
    slot->threads = kFree;
    return has_block;
  }
  void* memory = std::aligned_alloc(alignof(Slot), sizeof(Slot));
  if (memory == nullptr) return false;
  Slot* slot = new (memory) Slot;
  const bool has_block = slot->Refill(bytes);
  if (Slot* none = nullptr; !has_block || !stock.end->compare_exchange_strong(none, slot)) {
    slot->Refill(0);
    std::free(slot);
  }
  return has_block;
}

bool Workspace::FreeIdleBlocks() {
  bool has_freed = false;
  for (Slot* slot = slots_; slot != nullptr; slot = slot->next) {
    if (slot->bytes == 0 || !slot->Claim()) continue;
    slot->Refill(0);
    slot->threads = kFree;
    has_freed = true;
  }
  return has_freed;
}

void* Workspace::Allocate(size_t bytes, int threads) {
  if (bytes > SIZE_MAX / 2) return nullptr;
  bytes = BlockSizeFor(bytes);
  // Starts again whenever this thread or another has changed the slots.
  while (true) {
    const Stock stock = TakeStock(bytes, threads);
    if ((stock.missing > 0 || stock.best == nullptr) && AddBlock(stock, bytes)) continue;
    if (stock.best == nullptr) {
      if (!FreeIdleBlocks()) return nullptr;
      continue;
    }
    if (!stock.best->Claim()) continue;
    // Another thread may have freed the block since the stock was taken.
    if (stock.best->bytes < bytes) {
      stock.best->threads = kFree;
      continue;
    }
    stock.best->user = pthread_self();
    stock.best->threads = threads;
    return static_cast<void*>(stock.best->memory + kHeaderWords);
  }
}

void Workspace::Release(void* memory) {
  static_cast<Slot**>(memory)[-kHeaderWords]->threads = kFree;
}

}  // namespace tenon
