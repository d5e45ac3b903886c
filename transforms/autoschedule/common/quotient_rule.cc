#include "tenon/transforms/autoschedule/common/quotient_rule.h"

#include <cstdint>
#include <numeric>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "tenon/analysis/dependence/accesses.h"
#include "tenon/ir/build.h"
#include "tenon/ir/data_type.h"
#include "tenon/ir/operation.h"
#include "tenon/ir/visit.h"
#include "tenon/support/try.h"
#include "tenon/transforms/schedule/common/loop_tree.h"

namespace tenon::autoschedule {
namespace {

// Each split deepens the nest, and the other rules take time in the cube of its depth.
constexpr size_t kMaxLoops = 10;

// The least number of iterations after which one of the indices' remainders repeats, or 0.
int64_t PeriodOf(const Nest& nest, const NestLoop& loop) {
  int64_t least = 0;
  for (const Access& access : nest.accesses) {
    // Shuffles serve these as they are.
    if (!access.buffer || IsDense(access, loop.var)) continue;
    for (const Expr& index : access.indices) {
      ForEach<Binary>(index, [&](const Binary& part) {
        const int64_t divisor = part.op == BinaryOp::kFloorDiv || part.op == BinaryOp::kFloorMod
                                    ? AsInt(part.b).value_or(0)
                                    : 0;
        const int64_t step =
            divisor > 1 && part.a.type() == kInt64 ? StepOf(part.a, loop.var).value_or(0) : 0;
        const int64_t period = step > 0 ? divisor / std::gcd(step, divisor) : 1;
        // The quotient must be the same throughout one part, or follow the same pattern in each.
        const bool is_alone = VarsOf(part.a).size() == 1 || (step > 0 && divisor % step == 0);
        if (period > 1 && period < loop.extent && loop.extent % period == 0 && is_alone &&
            (least == 0 || period < least))
          least = period;
      });
    }
  }
  return least;
}

}  // namespace

std::optional<Var> SplitAtQuotient(Schedule& schedule, const Nest& nest) {
  const std::vector<std::string> blocks = BlocksIn(nest.body);
  for (const NestLoop& loop : nest.loops) {
    const int64_t period = loop.is_constant && loop.starts_at_zero && nest.loops.size() < kMaxLoops
                               ? PeriodOf(nest, loop)
                               : 0;
    Var outermost = nest.loops[0].var;
    const auto split = [&](Schedule& trial) -> absl::Status {
      const Var outer = TENON_TRY(trial.Split(loop.var, period)).first;
      if (loop.var == outermost) outermost = outer;
      for (const std::string& block : blocks) TENON_TRY(trial.Rebind(block));
      return absl::OkStatus();
    };
    if (period > 0 && schedule.TryRule("quotients", blocks, split)) return outermost;
  }
  return std::nullopt;
}

}  // namespace tenon::autoschedule
