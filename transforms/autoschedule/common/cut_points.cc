#include "tenon/transforms/autoschedule/common/cut_points.h"

#include <utility>

#include "absl/container/flat_hash_map.h"
#include "tenon/ir/effects.h"
#include "tenon/transforms/autoschedule/common/nest.h"
#include "tenon/transforms/schedule/parts.h"

namespace tenon::autoschedule {
namespace {

// In statements. A longer part leaves more stages to fuse, but each step of a schedule takes time
// in proportion to the size of its part.
constexpr size_t kShortestPart = 6;
constexpr size_t kLongestPart = 18;

// For each statement, the bytes of the temporaries whose live range crosses the point before it.
std::vector<double> LiveBytesBefore(const Outline& outline) {
  absl::flat_hash_map<Var, std::pair<size_t, size_t>> live_ranges;
  for (size_t n = 0; n < outline.statements.size(); ++n) {
    for (const Var& var : VarsUsedBy(outline.statements[n]))
      live_ranges.try_emplace(var, n, n).first->second.second = n;
  }
  std::vector<double> live_bytes(outline.statements.size());
  for (const Buffer& buffer : outline.temporaries) {
    const auto [first, last] = live_ranges[buffer->data];
    for (size_t n = first + 1; n <= last; ++n) live_bytes[n] += GuessBytes(buffer);
  }
  return live_bytes;
}

}  // namespace

std::vector<size_t> FindCutPoints(const PrimFunc& func) {
  const std::vector<double> live_bytes = LiveBytesBefore(Outline(func));
  std::vector<size_t> cuts;
  for (size_t start = 0; live_bytes.size() - start > kLongestPart;) {
    size_t best = start + kLongestPart;
    for (size_t n = best; n >= start + kShortestPart; --n) {
      if (live_bytes[n] < live_bytes[best]) best = n;
    }
    start = best;
    cuts.push_back(start);
  }
  return cuts;
}

}  // namespace tenon::autoschedule
