#ifndef TENON_TRANSFORMS_MEMORY_MEMORY_HINTS_H_
#define TENON_TRANSFORMS_MEMORY_MEMORY_HINTS_H_

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "tenon/ir/stmt.h"

namespace tenon {

// What a schedule asks of a buffer that can be done only once lowering has cut it down to size. A
// hint names its buffer, and never changes a result.
struct MemoryHint {
  std::string buffer;
  std::vector<int64_t> numbers;
};

// A line of the cache, which is what one prefetch fetches.
inline constexpr int kLineBytes = 64;

// On a function. The numbers are a dimension, counted from the last, a factor and an offset.
inline constexpr std::string_view kStorageAlignKey = "tenon.storage_align";
inline constexpr int64_t kMaxAlignment = 1 << 16;
// On a function.
inline constexpr std::string_view kDoubleBufferKey = "tenon.double_buffer";
// On a loop. The number is how many iterations ahead.
inline constexpr std::string_view kPrefetchKey = "tenon.prefetch";

void AddHint(Annotations& annotations, std::string_view key, const MemoryHint& hint);
// Those that have `count` numbers, all from 0 to 2^40.
std::vector<MemoryHint> HintsIn(const Annotations& annotations, std::string_view key, size_t count);

}  // namespace tenon

#endif  // TENON_TRANSFORMS_MEMORY_MEMORY_HINTS_H_
