#ifndef TENON_TRANSFORMS_AUTOSCHEDULE_COMMON_NEST_H_
#define TENON_TRANSFORMS_AUTOSCHEDULE_COMMON_NEST_H_

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "tenon/analysis/dependence/accesses.h"
#include "tenon/ir/expr.h"
#include "tenon/ir/stmt.h"
#include "tenon/ir/target.h"
#include "tenon/transforms/autoschedule/common/tuning.h"
#include "tenon/transforms/schedule/common/simple_block.h"
#include "tenon/transforms/schedule/schedule.h"

namespace tenon::autoschedule {

// What the rules for CPUs go by.
struct Setting {
  // Enough for the threads to finish together.
  int64_t Tasks() const { return int64_t{tuning.tasks_per_thread} * cpu.threads; }

  CpuDescription cpu;
  Tuning tuning;
  bool may_use_threads = true;
};

// How an access moves through memory as one loop advances.
enum class Stride : uint8_t { kNone, kUnit, kOther };
Stride StrideOf(const Access& access, const Var& loop);
bool VariesWith(const Access& access, const Var& loop);
// The index as it is away from the edges that `loop` takes it to.
Expr WithoutClamps(const Expr& index, const Var& loop);
// How far it moves in each iteration, if that is a constant.
std::optional<int64_t> StepOf(const Expr& position, const Var& loop);
std::optional<int64_t> StepOf(const Access& access, const Var& loop);
// Whether it moves so little that a vector's lanes can be shuffled out of a few whole ones.
bool IsDense(const Access& access, const Var& loop);

// Its value, or a typical one if it is symbolic.
int64_t GuessSize(const Expr& size);
double GuessBytes(const Buffer& buffer);

struct NestLoop {
  Var var;
  int64_t extent;  // A guess where it is symbolic.
  bool is_constant;
  bool starts_at_zero;
  bool is_independent;  // It carries no dependence, wherever it stands.
};

// All but `is_independent`.
absl::StatusOr<NestLoop> Measure(const Schedule& schedule, const Var& loop);
// Of the extents.
int64_t Product(std::span<const NestLoop> loops);

// What the rules know about a perfect nest.
struct Nest {
  // Describes the nest that starts at a loop.
  static absl::StatusOr<Nest> At(const Schedule& schedule, const Var& outermost);
  // The nest round a simple block, unless it is scheduled by hand.
  static absl::StatusOr<Nest> Around(const Schedule& schedule, const std::string& block);

  // The loops that carry no dependence, and those that may, such as a reduction's.
  std::vector<NestLoop> IndependentLoops() const;
  std::vector<NestLoop> DependentLoops() const;
  // The product of the extents.
  double Iterations() const;
  // Requires: a simple block.
  Access Write() const;
  bool MovesWithReduction(const Access& access) const;
  // Roughly how much memory an access goes through.
  double BytesOf(const Access& access) const;

  std::vector<NestLoop> loops;
  std::vector<Access> accesses;
  std::optional<SimpleBlock> block;  // If the body is just that.
  std::vector<Buffer> constants;     // Those that it reads, and that are the same in every call.
  int widest_bytes = 1;              // Of the elements that it touches.
};

std::vector<Var> VarsOfLoops(const std::vector<NestLoop>& loops);
std::vector<Var> Joined(const std::vector<std::vector<Var>>& parts);

// The loops of the perfect nest round a block, less `at`, which may be null, and those outside it.
absl::StatusOr<std::vector<Var>> LoopsInside(const Schedule& schedule, const std::string& block,
                                             const Var& at);

// Refuses, with the reason, a nest that the rules leave as it is.
absl::Status CheckOpenToRules(const Stmt& nest);
// The outermost loops in the body of `loop`, or of the function if that is null, that are open.
std::vector<Var> NestsIn(const Schedule& schedule, const Var& loop);

// Fuses as many of the directly nested `loops` as give each thread several tasks,
// and makes the result parallel.
absl::Status Parallelize(Schedule& schedule, const std::vector<Var>& loops, int64_t wanted_tasks);

// Vectorizes the innermost of a block's last `count` loops, and unrolls the others.
absl::Status ExpandTile(Schedule& schedule, const std::string& block, int count);

// Whether `operations` repay waking other threads.
bool IsWorthThreads(double operations);

}  // namespace tenon::autoschedule

#endif  // TENON_TRANSFORMS_AUTOSCHEDULE_COMMON_NEST_H_
