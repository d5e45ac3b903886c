#ifndef TENON_TRANSFORMS_AUTOSCHEDULE_AUTOSCHEDULE_H_
#define TENON_TRANSFORMS_AUTOSCHEDULE_AUTOSCHEDULE_H_

#include "tenon/ir/gpu.h"
#include "tenon/ir/target.h"
#include "tenon/transforms/autoschedule/common/tuning.h"
#include "tenon/transforms/schedule/schedule.h"

namespace tenon {

// Schedules each loop nest for `cpu`, from its access pattern alone. A nest in
// which the author has parallelized, vectorized or bound a loop is left as it is,
// and so is one that no rule can prove safe to change.
//
// With `shares_weights`, a product packs its weights in a way that does not depend on its rows.
void ScheduleAutomatically(Schedule& schedule, const CpuDescription& cpu, const Tuning& tuning = {},
                           bool shares_weights = false);

// Binds each loop nest to the threads of `gpu`, unless the author has bound one of its
// loops. A nest with no independent loop is left for OffloadSerialCode to run on one thread.
void ScheduleAutomatically(Schedule& schedule, const GpuDescription& gpu,
                           const Tuning& tuning = {});

}  // namespace tenon

#endif  // TENON_TRANSFORMS_AUTOSCHEDULE_AUTOSCHEDULE_H_
