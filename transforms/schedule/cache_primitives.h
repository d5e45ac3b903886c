#ifndef TENON_TRANSFORMS_SCHEDULE_CACHE_PRIMITIVES_H_
#define TENON_TRANSFORMS_SCHEDULE_CACHE_PRIMITIVES_H_

#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "tenon/ir/function.h"
#include "tenon/transforms/schedule/simple_block.h"

namespace tenon {

// Schedule documents each of these.
absl::StatusOr<WithBlocks> AddReadCache(const PrimFunc& func, std::string_view name, int read_index,
                                        const std::string& scope);
absl::StatusOr<WithBlocks> AddWriteCache(const PrimFunc& func, std::string_view name,
                                         const std::string& scope);

}  // namespace tenon

#endif  // TENON_TRANSFORMS_SCHEDULE_CACHE_PRIMITIVES_H_
