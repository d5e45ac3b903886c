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

// Of the independent loops with symbolic extents, all but the last may well run just once, as
// a batch's does.
bool MayRunOnce(const NestLoop& loop, std::span<const NestLoop> among);

// A nest and some of its producers, which could be computed for one tile of it at a time.
class StageGroup {
 public:
  // The nests must outlive the group, and each be one simple block.
  explicit StageGroup(const Nest& last);

  // Takes in a producer, unless a tile would need all of it. From then on, only the loops that it
  // follows can be cut.
  bool Add(const Nest& producer);

  // A size for each of `loops()`. Null unless tiles fit the cache and keep the threads busy.
  std::optional<std::vector<int64_t>> ChooseTile(const Setting& setting) const;

  // What the producers write for one tile.
  double TemporaryBytes(const std::vector<int64_t>& tile) const;

  // The loops of the last nest that can be cut, in the order of its result's dimensions.
  const std::vector<NestLoop>& loops() const { return loops_; }
  // The last one first.
  std::vector<const Nest*> Nests() const;

 private:
  // For n iterations of one of `loops_`, a member runs scale * n + halo of this loop of its own.
  struct Course {
    Var loop;
    int64_t scale = 1;
    int64_t halo = 0;
    bool is_clamped = false;  // Somewhere between this member and the last.
  };
  struct Member {
    const Nest* nest;
    bool is_contraction;
    std::vector<Course> courses;
  };

  std::optional<Course> CourseOf(const Nest& producer, size_t index) const;
  static double ExtentOf(const NestLoop& loop, const Member& member,
                         const std::vector<int64_t>& tile);
  double Footprint(const std::vector<int64_t>& tile) const;
  bool WastesLittle(const std::vector<int64_t>& tile, const CpuDescription& cpu) const;

  std::vector<NestLoop> loops_;
  std::vector<Member> members_;
};

// Offers `fuse` each chain of producers among `nests`, which are the outermost loops of the
// statements of one sequence: from the last nest back, the longest first, and shorter ones if it
// fails.
void OfferGroups(Schedule& schedule, const std::vector<Var>& nests,
                 absl::FunctionRef<absl::Status(Schedule&, const StageGroup&)> fuse);

// Cuts the last nest into tiles, and computes the others in each. Returns the loops over the tiles.
absl::StatusOr<std::vector<Var>> FuseGroup(Schedule& schedule, const StageGroup& group,
                                           const std::vector<int64_t>& tile,
                                           Tail tail = Tail::kShorten);

}  // namespace tenon::autoschedule

#endif  // TENON_TRANSFORMS_AUTOSCHEDULE_COMMON_STAGE_GROUP_H_
