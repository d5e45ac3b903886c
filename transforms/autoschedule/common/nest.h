#ifndef TENON_TRANSFORMS_AUTOSCHEDULE_COMMON_NEST_H_
#define TENON_TRANSFORMS_AUTOSCHEDULE_COMMON_NEST_H_

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "tenon/analysis/cost/trend.h"
#include "tenon/analysis/dependence/accesses.h"
#include "tenon/ir/expr.h"
#include "tenon/ir/stmt.h"
#include "tenon/ir/target.h"
#include "tenon/transforms/autoschedule/common/tuning.h"
#include "tenon/transforms/schedule/common/simple_block.h"
#include "tenon/transforms/schedule/schedule.h"

namespace tenon::autoschedule {

// The machine and the parameters that the CPU's rules schedule for.
struct CpuConfig {
  // How many tasks a parallel loop needs for its threads to finish at about the same time.
  int64_t Tasks() const { return int64_t{tuning.tasks_per_thread} * cpu.threads; }

  CpuDescription cpu;
  Tuning tuning;
  bool may_use_threads = true;
  bool may_use_amx = true;
};

// How an access moves through memory as one loop advances.
enum class Stride : uint8_t { kNone, kUnit, kOther };
Stride StrideOf(const Access& access, const Var& loop);
bool VariesWith(const Access& access, const Var& loop);
// The index as it is away from the edges: max(loop - 1, 0) => loop - 1.
Expr WithoutClamps(const Expr& index, const Var& loop);
// How many elements an offset or an access advances in each iteration, if that is a constant.
std::optional<int64_t> StepOf(const Expr& position, const Var& loop);
std::optional<int64_t> StepOf(const Access& access, const Var& loop);
// Whether the access has so small a stride that a few contiguous vectors and a shuffle can do it.
bool IsDense(const Access& access, const Var& loop);

// The value of a constant size, or a typical value for a symbolic one.
int64_t GuessSize(const Expr& size);
double GuessBytes(const Buffer& buffer, const TypicalSizes& sizes = {});

struct NestLoop {
  Var var;
  int64_t extent;  // A guess where it is symbolic.
  bool is_constant;
  bool starts_at_zero;
  std::vector<Var> bounded_by;  // The variables in its range.
  bool is_guessed;              // It is symbolic, and the caller has given no typical value.
  bool is_independent;          // It carries no dependence, wherever it stands.
};

// Describes one loop, but does not run the dependence test: `is_independent` is left false.
absl::StatusOr<NestLoop> MeasureLoop(const Schedule& schedule, const Var& loop);
// The product of the extents, capped at kMaxSize.
int64_t TripCount(std::span<const NestLoop> loops);

// What the rules know about a perfect nest.
struct Nest {
  // Describes the nest that starts at a loop.
  static absl::StatusOr<Nest> At(const Schedule& schedule, const Var& outermost);
  // Describes the nest round a simple block. Refuses if one of the loops is already scheduled.
  static absl::StatusOr<Nest> Around(const Schedule& schedule, const std::string& block);

  // The loops that carry no dependence, and those that may, such as a reduction's.
  std::vector<NestLoop> IndependentLoops() const;
  std::vector<NestLoop> DependentLoops() const;
  // The loops whose range depends on another of the nest, as in a triangle.
  std::vector<Var> SlantedLoops() const;
  // The product of the extents.
  double Iterations() const;
  // These two require `block`.
  const std::string& BlockName() const { return block->block().name; }
  Access Write() const;
  // Whether the access varies with a loop that carries a dependence.
  bool MovesWithReduction(const Access& access) const;
  // Roughly how much memory an access goes through.
  double BytesOf(const Access& access) const;

  std::vector<NestLoop> loops;
  std::vector<Access> accesses;
  Stmt body;                         // Of the innermost loop.
  std::optional<SimpleBlock> block;  // Set if `body` is one simple block.
  std::vector<Buffer> constants;     // The operands that are the same in every call.
  TypicalSizes sizes;
  int widest_bytes = 1;  // The size of the widest element that the nest accesses.
};

std::vector<Var> VarsOfLoops(const std::vector<NestLoop>& loops);
std::vector<Var> Concat(const std::vector<std::vector<Var>>& parts);

// The loops of the perfect nest round a block that are inside `at`, or all of them if `at` is null.
absl::StatusOr<std::vector<Var>> LoopsInside(const Schedule& schedule, const std::string& block,
                                             const Var& at);

// The outermost loops in a statement, which may be one itself.
std::vector<Stmt> TopLoopsIn(const Stmt& stmt);
// Refuses a nest that the rules must leave alone: one that is scheduled by hand, or too deep.
absl::Status CheckSchedulable(const Stmt& nest);
// The outermost loops of the schedulable nests in `loop`, or in the function if `loop` is null.
std::vector<Var> NestsIn(const Schedule& schedule, const Var& loop);

// Fuses directly nested loops, or returns the loop if there is just one.
absl::StatusOr<Var> FuseAll(Schedule& schedule, const std::vector<Var>& loops);

// Fuses as many of the directly nested `loops` as give each thread several tasks,
// and makes the result parallel.
absl::Status Parallelize(Schedule& schedule, const std::vector<Var>& loops, int64_t wanted_tasks);

// Vectorizes the innermost of each block's last `count` loops, and unrolls the others.
absl::Status ExpandTiles(Schedule& schedule, const std::vector<std::string>& blocks, int count);

// Whether sharing this many operations saves more time than waking other threads costs.
bool IsWorthThreads(double operations);

}  // namespace tenon::autoschedule

#endif  // TENON_TRANSFORMS_AUTOSCHEDULE_COMMON_NEST_H_
