#ifndef TENON_TRANSFORMS_SCHEDULE_PRIMITIVES_CACHES_H_
#define TENON_TRANSFORMS_SCHEDULE_PRIMITIVES_CACHES_H_

#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "tenon/ir/expr.h"
#include "tenon/ir/function.h"
#include "tenon/transforms/schedule/common/simple_block.h"

namespace tenon {

// The steps that put a copy between a block and a buffer: cache_read, cache_write, cache_inplace
// and reindex.

absl::StatusOr<WithBlocks> AddReadCache(const PrimFunc& func, std::string_view name,
                                        const Buffer& source, const std::string& scope,
                                        const std::vector<std::string>& consumers);
absl::StatusOr<WithBlocks> AddWriteCache(const PrimFunc& func, std::string_view name,
                                         const Buffer& target, const std::string& scope);
absl::StatusOr<WithBlocks> AddInPlaceCache(const PrimFunc& func, std::string_view name,
                                           const Buffer& buffer, const std::string& scope);

absl::StatusOr<WithBlocks> AddReindexCache(const PrimFunc& func, std::string_view name,
                                           const Buffer& buffer);

}  // namespace tenon

#endif  // TENON_TRANSFORMS_SCHEDULE_PRIMITIVES_CACHES_H_
