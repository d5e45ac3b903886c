#include "tenon/transforms/autoschedule/cpu/epilogue_rule.h"

#include <string>
#include <vector>

#include "absl/status/status.h"
#include "tenon/ir/expr.h"
#include "tenon/support/diagnostic.h"
#include "tenon/support/try.h"
#include "tenon/transforms/autoschedule/common/nest.h"
#include "tenon/transforms/autoschedule/cpu/default_rule.h"
#include "tenon/transforms/schedule/schedule.h"

namespace tenon::autoschedule {

bool FuseEpilogue(Schedule& schedule, const Nest& product, const std::vector<std::string>& readers,
                  const Var& at, const CpuConfig& config) {
  const auto fuse = [&](Schedule& trial) -> absl::Status {
    const Nest nest = TENON_TRY(Nest::Around(trial, readers[0]));
    if (config.tuning.fusion_percent == 0) return Refusal("the tuning turns fusion off");
    if (!nest.DependentLoops().empty())
      return Refusal("it is not elementwise: a loop carries a dependence");
    if (nest.Iterations() > TripCount(product.IndependentLoops()))
      return Refusal("it has more iterations than the contraction has results");
    TENON_TRY(trial.ReverseComputeAt(readers[0], at));
    return ScheduleInside(trial, readers[0], at, config);
  };
  return readers.size() == 1 && schedule.TryRule("epilogue", readers, fuse);
}

}  // namespace tenon::autoschedule
