#include "tenon/transforms/autoschedule/gpu/staging.h"

#include <algorithm>
#include <cstdint>

#include "absl/algorithm/container.h"
#include "absl/status/statusor.h"
#include "tenon/ir/visit.h"
#include "tenon/support/lists.h"
#include "tenon/support/try.h"
#include "tenon/transforms/autoschedule/gpu/gpu_rule.h"
#include "tenon/transforms/autoschedule/gpu/gpu_tile.h"
#include "tenon/transforms/schedule/common/simple_block.h"

namespace tenon::autoschedule {

absl::Status Staging::Add(const Buffer& buffer, const Var& at, const std::vector<Var>& layout,
                          std::optional<DataType> type, const std::vector<Var>& outside) {
  const std::string& block = nest_.BlockName();
  Buffer source = buffer;
  if (!outside.empty() && absl::c_linear_search(nest_.constants, buffer)) {
    const Expr value = TENON_TRY(SimpleBlock::Find(schedule_.func(), block)).store.value;
    const std::vector<Var> moving = Without(outside, [&](const Var& loop) {
      return !Contains<BufferLoad>(value, [&](const BufferLoad& load) {
        return load.buffer == buffer && Mentions(load.indices, loop);
      });
    });
    // A wider type would cost more in memory and bandwidth than its conversion does.
    if (const absl::StatusOr<std::string> packing = schedule_.CacheReadPacked(
            block, buffer, Var(), Concat({moving, layout}), type.value_or(buffer->dtype));
        packing.ok())
      source =
          TENON_TRY(schedule_.BufferOf(packings_.emplace_back(*packing), Direction::kWrite, 0));
  }
  const absl::StatusOr<std::string> copy =
      schedule_.CacheReadPacked(block, source, at, layout, type);
  if (!copy.ok()) return absl::OkStatus();
  at_ = at;
  const Buffer tile = TENON_TRY(MakeShared(schedule_, copies_.emplace_back(*copy)));
  const int64_t padding = std::max(kRowPaddingBytes / tile->dtype.bytes(), 1);
  return schedule_.StorageAlign(*copy, tile, 0, 2 * padding, padding);
}

absl::Status Staging::Bind(const WorkgroupSize& threads, bool is_double_buffered,
                           const GpuConfig& config) {
  for (const std::string& copy : copies_) {
    TENON_TRY(RunCooperatively(schedule_, copy, at_, threads));
    const Buffer tile = TENON_TRY(schedule_.BufferOf(copy, Direction::kWrite, 0));
    if (is_double_buffered) schedule_.DoubleBuffer(copy, tile).IgnoreError();
  }
  // Each is a kernel of its own, so that it can be taken out of the function whole.
  for (const std::string& packing : packings_)
    TENON_TRY(
        ScheduleThreadPerPoint(schedule_, TENON_TRY(Nest::Around(schedule_, packing)), config));
  return absl::OkStatus();
}

std::optional<NarrowProducts> ByteProductsIn(const Nest& nest, const GpuConfig& config) {
  // Without 8-bit integers, each byte would take a word of shared memory.
  if (!config.gpu.Has(GpuFeature::kDotProduct) || !config.gpu.Has(GpuFeature::kInt8) ||
      !config.UsesSharedMemory())
    return std::nullopt;
  for (const bool mixes_signs : {false, true}) {
    std::optional<NarrowProducts> narrow = NarrowProducts::In(nest, {kGpuLanes, mixes_signs});
    if (narrow && narrow->steps() == kGpuLanes) return narrow;
  }
  return std::nullopt;
}

}  // namespace tenon::autoschedule
