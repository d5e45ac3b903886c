#ifndef TENON_CODEGEN_SPIRV_SUBGROUP_REDUCTION_H_
#define TENON_CODEGEN_SPIRV_SUBGROUP_REDUCTION_H_

#include <optional>

#include "tenon/codegen/spirv/assembler.h"
#include "tenon/codegen/spirv/scalars.h"
#include "tenon/codegen/spirv/shader_state.h"
#include "tenon/ir/expr.h"
#include "tenon/ir/gpu.h"
#include "tenon/ir/operation.h"
#include "tenon/ir/stmt.h"

namespace tenon::spirv_backend {

// A loop that goes through what each thread of a subgroup has put in memory of kSubgroupScope. The
// device does it in one instruction.
//
//   for n in range(subgroup size):
//     Total[0] = Total[0] + Slots[first + n]
struct SubgroupReduction {
  // Null if the loop is no such reduction, or if the device has no instruction for it.
  static std::optional<SubgroupReduction> Match(const For& loop, const GpuDescription& gpu,
                                                bool strict_fp);

  // Combines the values that the subgroup's threads give as `own`.
  Id Emit(Id own, ShaderState& state, Scalars& scalars) const;

  BinaryOp op;
  BufferStore total;  // Its value is the old total.
  Buffer slots;
};

}  // namespace tenon::spirv_backend

#endif  // TENON_CODEGEN_SPIRV_SUBGROUP_REDUCTION_H_
