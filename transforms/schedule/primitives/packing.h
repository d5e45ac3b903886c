#ifndef TENON_TRANSFORMS_SCHEDULE_PRIMITIVES_PACKING_H_
#define TENON_TRANSFORMS_SCHEDULE_PRIMITIVES_PACKING_H_

#include <optional>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "tenon/ir/data_type.h"
#include "tenon/ir/expr.h"
#include "tenon/ir/function.h"
#include "tenon/transforms/schedule/common/simple_block.h"

namespace tenon {

// The steps that cache a tile in the order of its loops: cache_read_packed and cache_write_packed.
absl::StatusOr<WithBlocks> PackRead(const PrimFunc& func, std::string_view name,
                                    const Buffer& buffer, const Var& at,
                                    const std::vector<Var>& layout, std::optional<DataType> dtype);
absl::StatusOr<WithBlocks> PackWrite(const PrimFunc& func, std::string_view name, const Var& at,
                                     bool pad, bool strict_fp);

}  // namespace tenon

#endif  // TENON_TRANSFORMS_SCHEDULE_PRIMITIVES_PACKING_H_
