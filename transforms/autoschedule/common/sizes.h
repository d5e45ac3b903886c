#ifndef TENON_TRANSFORMS_AUTOSCHEDULE_COMMON_SIZES_H_
#define TENON_TRANSFORMS_AUTOSCHEDULE_COMMON_SIZES_H_

#include <algorithm>
#include <cstdint>

namespace tenon::autoschedule {

// A symbolic size may well be this many times smaller than GuessSize says. Tasks are sized so that
// the threads stay busy even then.
inline constexpr int kGuessOverestimate = 8;

inline int64_t CeilDiv(int64_t a, int64_t b) { return (a + b - 1) / b; }

inline int64_t RoundUp(int64_t size, int64_t unit) { return CeilDiv(size, unit) * unit; }

// The size that cuts `total` evenly into the fewest parts of at most `most`: (10, 8) => 5.
inline int64_t EvenPartSize(int64_t total, int64_t most) {
  return CeilDiv(total, CeilDiv(total, std::max<int64_t>(most, 1)));
}

// The largest divisor of `total` that is over half of `most` and no more than it, or else `most`.
inline int64_t DivisorNear(int64_t total, int64_t most) {
  constexpr int64_t kMaxTries = 256;
  for (int64_t size = most; size > std::max(most / 2, most - kMaxTries); --size) {
    if (total % size == 0) return size;
  }
  return most;
}

}  // namespace tenon::autoschedule

#endif  // TENON_TRANSFORMS_AUTOSCHEDULE_COMMON_SIZES_H_
