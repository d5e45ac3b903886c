#include "tenon/te/in_place.h"

#include <algorithm>
#include <cstddef>
#include <optional>
#include <variant>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "absl/status/status.h"
#include "tenon/ir/expr.h"
#include "tenon/ir/visit.h"
#include "tenon/support/diagnostic.h"
#include "tenon/support/lists.h"
#include "tenon/support/try.h"
#include "tenon/te/axis.h"
#include "tenon/te/graph.h"
#include "tenon/te/operation.h"
#include "tenon/te/plan.h"
#include "tenon/te/state.h"
#include "tenon/te/tensor.h"
#include "tenon/te/to_prim_func.h"

namespace tenon::te {
namespace {

absl::flat_hash_set<ProducerRef> TensorsAmong(const std::vector<Arg>& args) {
  absl::flat_hash_set<ProducerRef> tensors;
  for (const Arg& arg : args) {
    if (const auto* tensor = std::get_if<Tensor>(&arg)) tensors.insert(tensor->producer());
  }
  return tensors;
}

// Whether the stage can write over `old` as it goes, since each element needs no other of it.
bool CanReplace(const StagePlan& stage, const Tensor& old) {
  const auto is_old = [&](const Tensor& tensor) { return tensor.Is(old); };
  if (const auto* overwriting = std::get_if<Overwriting>(&stage.operation->kind))
    return !is_old(overwriting->rows) && absl::c_none_of(TensorsIn({overwriting->start}), is_old);
  if (!stage.formula || stage.operation->outputs.size() > 1) return false;
  const std::vector<Expr> own = Map<Expr>(stage.formula->axes, &Axis::var);
  return absl::c_none_of(stage.formula->Expressions(), [&](const Expr& expr) {
    return Contains<ProducerLoad>(expr, [&](const ProducerLoad& load) {
      return load.producer == old.producer() && (stage.formula->reduce || load.indices != own);
    });
  });
}

class HomeFinder {
 public:
  HomeFinder(const std::vector<State>& states, const std::vector<Node>& nodes,
             const std::vector<Arg>& args)
      : nodes_(nodes), taken_(TensorsAmong(args)) {
    for (size_t n = 0; n < nodes.size(); ++n) {
      positions_[nodes[n].stage->operation] = n;
      for (const Tensor& input : nodes[n].stage->Inputs()) {
        // A stage that is inlined, moved or in a scan's cell runs later than its place says.
        const bool is_moved =
            nodes[n].scan != nullptr || nodes[n].stage->placement != Placement::kRoot;
        size_t& last = last_reads_[input.producer()];
        last = is_moved ? nodes.size() : std::max(last, n);
      }
    }
    // What a state is set to at the end is read then.
    for (const State& state : states) last_reads_[state.after.producer()] = nodes.size();
  }

  void Add(const State& state, Homes& homes) {
    std::vector<Tensor> steps = {state.after};
    while (const auto* step = std::get_if<Overwriting>(&steps.back().operation()->kind)) {
      if (step->base.Is(state.before) || !CanOverwrite(steps.back(), step->base) ||
          taken_.contains(step->base.producer()))
        break;
      steps.push_back(step->base);
    }
    if (taken_.contains(state.after.producer()) || !CanOverwrite(steps.back(), state.before))
      return;
    for (const Tensor& step : steps) {
      homes[step.producer()] = state.before.producer();
      taken_.insert(step.producer());
    }
  }

 private:
  bool CanOverwrite(const Tensor& next, const Tensor& old) const {
    const auto position = positions_.find(next.operation());
    const auto last_read = last_reads_.find(old.producer());
    return position != positions_.end() && CanReplace(*nodes_[position->second].stage, old) &&
           (last_read == last_reads_.end() || last_read->second <= position->second);
  }

  const std::vector<Node>& nodes_;
  absl::flat_hash_set<ProducerRef> taken_;  // Those that have memory already.
  absl::flat_hash_map<OperationRef, size_t> positions_;
  absl::flat_hash_map<ProducerRef, size_t> last_reads_;
};

bool IsInput(const Tensor& tensor) {
  return std::holds_alternative<Input>(tensor.operation()->kind);
}

}  // namespace

absl::Status CheckStates(const std::vector<State>& states, const std::vector<Arg>& args) {
  absl::flat_hash_set<ProducerRef> unclaimed = TensorsAmong(args);
  for (const auto& [before, after] : states) {
    TENON_TRY(before.status());
    TENON_TRY(after.status());
    if (!IsInput(before) || unclaimed.erase(before.producer()) == 0)
      return StageError(before.name(),
                        "a state must be a placeholder among the arguments, and be given once");
    if (IsInput(after)) return StageError(after.name(), "a state's new value must be computed");
    if (before.dtype() != after.dtype() ||
        !absl::c_equal(before.producer()->shape(), after.producer()->shape(), AreEqual))
      return StageError(after.name(), Refusal("it is ", Describe(*after.producer()),
                                              ", so it cannot take the place of '", before.name(),
                                              "', which is ", Describe(*before.producer())));
  }
  return absl::OkStatus();
}

Homes FindHomes(const std::vector<State>& states, const std::vector<Node>& nodes,
                const std::vector<Arg>& args) {
  Homes homes;
  if (states.empty()) return homes;
  HomeFinder finder(states, nodes, args);
  for (const State& state : states) finder.Add(state, homes);
  return homes;
}

}  // namespace tenon::te
