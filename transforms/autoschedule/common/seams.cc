#include "tenon/transforms/autoschedule/common/seams.h"

#include <utility>

#include "absl/container/flat_hash_map.h"
#include "tenon/ir/effects.h"
#include "tenon/transforms/autoschedule/common/nest.h"
#include "tenon/transforms/schedule/parts.h"

namespace tenon::autoschedule {
namespace {

constexpr size_t kShortestPart = 6;
constexpr size_t kLongestPart = 18;

// For each statement, the bytes of the temporaries that both it or a later one and an earlier one
// use.
std::vector<double> BytesCrossing(const Outline& outline) {
  absl::flat_hash_map<Var, std::pair<size_t, size_t>> lives;
  for (size_t n = 0; n < outline.statements.size(); ++n) {
    for (const Var& var : VarsUsedBy(outline.statements[n]))
      lives.try_emplace(var, n, n).first->second.second = n;
  }
  std::vector<double> crossing(outline.statements.size());
  for (const Buffer& buffer : outline.temporaries) {
    const auto [first, last] = lives[buffer->data];
    for (size_t n = first + 1; n <= last; ++n) crossing[n] += GuessBytes(buffer);
  }
  return crossing;
}

}  // namespace

std::vector<size_t> FindSeams(const PrimFunc& func) {
  const std::vector<double> crossing = BytesCrossing(Outline(func));
  std::vector<size_t> seams;
  for (size_t start = 0; crossing.size() - start > kLongestPart;) {
    size_t best = start + kLongestPart;
    for (size_t n = best; n >= start + kShortestPart; --n) {
      if (crossing[n] < crossing[best]) best = n;
    }
    start = best;
    seams.push_back(start);
  }
  return seams;
}

}  // namespace tenon::autoschedule
