#ifndef TENON_TRANSFORMS_AUTOSCHEDULE_CPU_EPILOGUE_RULE_H_
#define TENON_TRANSFORMS_AUTOSCHEDULE_CPU_EPILOGUE_RULE_H_

#include <string>
#include <vector>

#include "tenon/ir/expr.h"
#include "tenon/transforms/autoschedule/common/nest.h"
#include "tenon/transforms/schedule/schedule.h"

namespace tenon::autoschedule {

// If a product has just one reader, and that is elementwise, runs it in the loop `at` on each part
// of the result while that is in the cache. Returns whether it has.
bool FuseEpilogue(Schedule& schedule, const Nest& product, const std::vector<std::string>& readers,
                  const Var& at, const CpuConfig& config);

}  // namespace tenon::autoschedule

#endif  // TENON_TRANSFORMS_AUTOSCHEDULE_CPU_EPILOGUE_RULE_H_
