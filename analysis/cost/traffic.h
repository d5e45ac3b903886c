#ifndef TENON_ANALYSIS_COST_TRAFFIC_H_
#define TENON_ANALYSIS_COST_TRAFFIC_H_

#include <array>
#include <vector>

#include "tenon/analysis/cost/trend.h"
#include "tenon/ir/expr.h"
#include "tenon/ir/semantics/overlap_checks.h"
#include "tenon/ir/target.h"

namespace tenon {

// The bytes that some code moves between the levels of the cache. It is built from the inside out:
// data is fetched once for the outermost loop of which one iteration still fits.
class Traffic {
 public:
  Traffic() = default;
  // An access of one element, in memory of `bytes` in all. Indices from data may put it anywhere
  // in the `reach` bytes from `offset` on, and they vary with the loops of `whole`.
  Traffic(const Var& data, double bytes, int element_bytes, const Trend& offset, double reach,
          const Trend& whole)
      : streams_({{data, offset, whole, bytes, element_bytes, reach}}) {}

  // Code that runs after this.
  void Append(Traffic other);
  // Makes this the traffic of a loop round what it was. Its threads have a cache each.
  void Repeat(int depth, double trips, double threads, const CpuDescription& cpu);

  // The time for all of the transfers, in a call that is not the first.
  double Cycles(const CpuDescription& cpu) const;

 private:
  // What one access touches in the loops so far.
  struct Stream {
    double Bytes() const;

    Var data;
    Trend offset;
    Trend whole;
    double limit;  // The size of the memory. This and the next two are in bytes.
    int element_bytes;
    double run;         // A stretch that has no gap of a whole line.
    double span = run;  // From the first run's start to the last one's end.
    double runs = 1;
    double accesses = 1;
    bool is_prefetched = true;
  };

  // `unprefetched` is the weight of the bytes that the hardware cannot see coming.
  double Footprint(double unprefetched = 1) const;

  std::vector<Stream> streams_;
  std::array<double, 2> misses_ = {};  // Of L1 and L2, in bytes for each thread.
};

}  // namespace tenon

#endif  // TENON_ANALYSIS_COST_TRAFFIC_H_
