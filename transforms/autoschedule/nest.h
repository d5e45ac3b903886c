#ifndef TENON_TRANSFORMS_AUTOSCHEDULE_NEST_H_
#define TENON_TRANSFORMS_AUTOSCHEDULE_NEST_H_

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "tenon/analysis/accesses.h"
#include "tenon/ir/expr.h"
#include "tenon/transforms/schedule/schedule.h"
#include "tenon/transforms/schedule/simple_block.h"

namespace tenon::autoschedule {

// How an access moves through memory as one loop advances.
enum class Stride : uint8_t { kNone, kUnit, kOther };
Stride StrideOf(const Access& access, const Var& loop);
bool VariesWith(const Access& access, const Var& loop);

struct NestLoop {
  Var var;
  int64_t extent;  // A guess where it is symbolic.
  bool is_constant;
  bool starts_at_zero;
  bool is_independent;  // It carries no dependence, wherever it stands.
};

// What the rules know about a perfect nest.
struct Nest {
  // Describes the nest that starts at a loop.
  static absl::StatusOr<Nest> At(const Schedule& schedule, const Var& outermost);

  std::vector<NestLoop> Loops(bool independent) const;
  // The product of the extents.
  double Iterations() const;

  std::vector<NestLoop> loops;
  std::vector<Access> accesses;
  std::optional<SimpleBlock> block;  // If the body is just that.
  int widest_bytes = 1;              // Of the elements that it touches.
};

std::vector<Var> VarsOfLoops(const std::vector<NestLoop>& loops);

// Vectorizes the innermost loop of a block by `lanes`.
absl::Status VectorizeInnermost(Schedule& schedule, const std::string& block, int lanes);

// Fuses as many of the directly nested `loops` as give each thread several tasks,
// and makes the result parallel.
absl::Status Parallelize(Schedule& schedule, const std::vector<Var>& loops, int64_t wanted_tasks);

// Whether `operations` repay waking other threads.
bool IsWorthThreads(double operations);

}  // namespace tenon::autoschedule

#endif  // TENON_TRANSFORMS_AUTOSCHEDULE_NEST_H_
