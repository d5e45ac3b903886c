#ifndef TENON_TE_PLAN_H_
#define TENON_TE_PLAN_H_

#include <cstdint>
#include <deque>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/status/status.h"
#include "tenon/ir/expr.h"
#include "tenon/ir/stmt.h"
#include "tenon/ir/threads.h"
#include "tenon/te/axis.h"
#include "tenon/te/loop_nest.h"
#include "tenon/te/operation.h"
#include "tenon/te/tensor.h"
#include "tenon/transforms/schedule/primitives/intrinsic.h"

namespace tenon::te {

// What a Schedule has been told. It is only data until te::Lower replays it.

// What has been asked of one loop.
struct LoopPlan {
  struct Prefetch {
    Tensor tensor;
    int64_t distance;
  };

  Axis axis;
  LoopKind kind = LoopKind::kSerial;
  ThreadAxis thread{};
  std::vector<Prefetch> prefetches;
  Annotations pragmas;
  std::optional<TensorIntrinsic> intrinsic;
};

// The pragmas that have an effect.
inline constexpr std::string_view kAutoUnrollPragma = "auto_unroll_max_step";
inline constexpr std::string_view kIndependentPragma = "independent";

enum class Placement : uint8_t { kRoot, kInline, kAtLoop };

struct StagePlan {
  struct Alignment {
    Axis axis;
    int dimension;
    int64_t factor;
    int64_t offset;
  };

  // Whether the plan says how the stage's own loops run.
  bool HasLoopSteps() const { return !nest.steps().empty() || !loops.empty(); }
  // The tensors that the stage reads, or for a scan its inits and updates.
  std::vector<Tensor> Inputs() const;

  OperationRef operation;
  // The formula of a Compute, as caches and rfactors have changed it. Unset for other kinds.
  std::optional<Formula> formula;
  LoopNest nest;
  std::vector<LoopPlan> loops;
  bool is_scheduled = false;  // Some step has named the stage.
  bool is_read_cache = false;

  Placement placement = Placement::kRoot;
  OperationRef parent;
  Axis parent_loop;

  std::string scope;
  Expr store_predicate;
  std::vector<Alignment> alignments;
  bool is_double_buffered = false;
  bool is_rolling = false;
};

class Plan {
 public:
  // The reference lasts as long as the plan.
  StagePlan& Of(const OperationRef& operation);
  // In the order that they were first named.
  const std::deque<StagePlan>& stages() const { return stages_; }

  absl::Status status;
  // The name of a float reduction that an rfactor has reordered.
  std::string reassociated;

 private:
  std::deque<StagePlan> stages_;
  absl::flat_hash_map<const Operation*, size_t> positions_;
};

}  // namespace tenon::te

#endif  // TENON_TE_PLAN_H_
