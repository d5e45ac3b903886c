#include "tenon/analysis/cost/traffic.h"

#include <algorithm>
#include <cmath>
#include <iterator>

#include "absl/algorithm/container.h"
#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "tenon/analysis/cost/core.h"

namespace tenon {
namespace {

// A cache is not fully associative, so it starts to evict before it is full. It loses everything
// between one use and the next at twice this share.
constexpr double kUsableShare = 0.75;

double EvictedShare(double bytes, const CpuDescription& cpu, size_t level) {
  return std::clamp(bytes / (kUsableShare * (level == 0 ? cpu.l1_bytes : cpu.l2_bytes)) - 1, 0.0,
                    1.0);
}

}  // namespace

double Traffic::Stream::Bytes() const {
  // A run brings whole lines with it.
  return std::min({runs * std::max<double>(run + kLineBytes / 2.0, kLineBytes), span + kLineBytes,
                   accesses * kLineBytes, limit});
}

void Traffic::Append(Traffic other) {
  absl::c_move(other.streams_, std::back_inserter(streams_));
  for (size_t level = 0; level < misses_.size(); ++level) misses_[level] += other.misses_[level];
}

void Traffic::Repeat(int depth, double trips, double threads, const CpuDescription& cpu) {
  const double one_iteration = Footprint();
  // Each row that a loop visits for just a line or two is a stream of its own.
  absl::flat_hash_set<Var> jumping;
  const auto jumps = [&](const Stream& stream) {
    return stream.run <= 2 * kLineBytes &&
           std::abs(stream.offset.Along(depth).average) * stream.element_bytes >= core::kPageBytes;
  };
  for (const Stream& stream : streams_) {
    if (jumps(stream)) jumping.insert(stream.data);
  }
  for (Stream& stream : streams_)
    stream.is_prefetched &= !jumps(stream) || trips * jumping.size() <= core::kPrefetchedStreams;
  for (Stream& stream : streams_) {
    if (stream.whole.VariesWith(depth)) stream.accesses *= trips / threads;
    if (!stream.offset.VariesWith(depth)) continue;
    const Slope slope = stream.offset.Along(depth);
    const double step =
        std::abs(slope.average != 0 ? slope.average : slope.step) * stream.element_bytes;
    stream.span += step > 0 ? step * (trips / threads - 1) : stream.limit;
    if (step > 0 && step <= std::max<double>(stream.run, kLineBytes)) {
      stream.run += step * (trips / threads - 1);
    } else {
      stream.runs *= trips / threads;
    }
  }
  for (size_t level = 0; level < misses_.size(); ++level) {
    const double all = Footprint(level == 0 ? 1 : core::kUnprefetchedCost);
    const double evicted = EvictedShare(one_iteration, cpu, level);
    misses_[level] =
        (1 - evicted) * all + evicted * std::max(misses_[level], one_iteration) * trips / threads;
  }
  // The threads share the way to memory, so together they stream little faster than one.
  misses_.back() *= std::sqrt(threads);
}

double Traffic::Cycles(const CpuDescription& cpu) const {
  const auto missed = [&](size_t level) {
    return EvictedShare(Footprint(), cpu, level) * misses_[level];
  };
  return std::max(missed(0) / core::kL2BytesPerCycle, missed(1) / core::kFarBytesPerCycle);
}

// The accesses of one memory mostly overlap, so the largest stands for them all.
double Traffic::Footprint(double unprefetched) const {
  absl::flat_hash_map<Var, double> largest;
  double total = 0;
  for (const Stream& stream : streams_) {
    double& bytes = largest[stream.data];
    const double own = stream.Bytes() * (stream.is_prefetched ? 1 : unprefetched);
    total += std::max(own - bytes, 0.0);
    bytes = std::max(bytes, own);
  }
  return total;
}

}  // namespace tenon
