#ifndef TENON_TRANSFORMS_AUTOSCHEDULE_COMMON_STAGE_GROUP_H_
#define TENON_TRANSFORMS_AUTOSCHEDULE_COMMON_STAGE_GROUP_H_

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "tenon/ir/expr.h"
#include "tenon/ir/target.h"
#include "tenon/transforms/autoschedule/common/nest.h"

namespace tenon::autoschedule {

// Whether `loop` is likely to have a single iteration at run time, as a batch often does. That is
// assumed of each symbolic loop but the last independent, symbolic one in `among`.
bool MayRunOnce(const NestLoop& loop, std::span<const NestLoop> among);

// A nest and some of its producers, which could be computed for one tile of it at a time.
class StageGroup {
 public:
  // The nests must outlive the group, and each be one simple block.
  explicit StageGroup(const Nest& last);

  // Adds a producer, unless every tile would need all of its result. A loop that the producer
  // cannot be tiled along is dropped from `loops()`.
  bool Add(const Nest& producer);

  // A size for each of `loops()`. Refuses unless tiles fit the cache and keep the threads busy.
  absl::StatusOr<std::vector<int64_t>> ChooseTile(const CpuConfig& config) const;

  // What the producers write for one tile.
  double TemporaryBytes(const std::vector<int64_t>& tile, int least_element_bytes) const;

  // The loops of the last nest that can be cut, in the order of its result's dimensions.
  const std::vector<NestLoop>& loops() const { return loops_; }
  // The position in `loops()` of the rows: the longest along which each contraction reuses an
  // operand. With no contraction or no such loop, it is the last.
  size_t PositionOfRows() const;
  // The last nest, and then its producers in the order that they were added.
  std::vector<const Nest*> Nests() const;

 private:
  // The loop of a member that follows one of `loops_`. For a tile of n iterations of that one,
  // `loop` runs scale * n + halo times.
  struct TiledLoop {
    Var loop;
    int64_t scale = 1;
    int64_t halo = 0;
    bool is_clamped = false;  // A read on the way from here to the last nest clamps its index.
  };
  struct Member {
    const Nest* nest;
    bool is_contraction;
    std::vector<TiledLoop> tiled_loops;  // One for each of `loops_`.
  };

  std::optional<TiledLoop> ProducerLoopFor(const Nest& producer, size_t index) const;
  bool Contracts() const;
  double Iterations() const;
  static double ExtentOf(const NestLoop& loop, const Member& member,
                         const std::vector<int64_t>& tile);
  double Footprint(const std::vector<int64_t>& tile) const;
  bool WastesLittle(const std::vector<int64_t>& tile, const CpuDescription& cpu) const;

  std::vector<NestLoop> loops_;
  std::vector<Member> members_;
};

// Calls `fuse` on each chain of producers among `nests`, which are the outermost loops of the
// statements of one sequence. It works from the last nest back, and tries the longest chain first
// and shorter ones if `fuse` refuses. A chain may leave out a contraction that would leave it fewer
// loops to tile, and with `may_skip_elementwise` an elementwise stage that would.
void FuseChains(Schedule& schedule, const std::vector<Var>& nests,
                absl::FunctionRef<absl::Status(Schedule&, const StageGroup&)> fuse,
                bool may_skip_elementwise = false);

// Cuts the last nest into tiles, and computes the others in each. Returns the loops over the tiles.
absl::StatusOr<std::vector<Var>> FuseGroup(Schedule& schedule, const StageGroup& group,
                                           const std::vector<int64_t>& tile,
                                           Tail tail = Tail::kShorten);

}  // namespace tenon::autoschedule

#endif  // TENON_TRANSFORMS_AUTOSCHEDULE_COMMON_STAGE_GROUP_H_
