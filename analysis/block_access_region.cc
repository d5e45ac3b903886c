#include "tenon/analysis/block_access_region.h"

#include <utility>

#include "absl/algorithm/container.h"
#include "absl/container/flat_hash_map.h"
#include "tenon/ir/build.h"
#include "tenon/ir/calls.h"
#include "tenon/ir/data_type.h"
#include "tenon/ir/equality.h"
#include "tenon/ir/expr.h"
#include "tenon/support/lists.h"

namespace tenon {
namespace {

std::vector<BufferRegion> Regions(const std::vector<Access>& accesses, Analyzer& analyzer) {
  std::vector<Buffer> order;
  absl::flat_hash_map<Buffer, std::vector<Access>> by_buffer;
  for (const Access& access : accesses) {
    std::vector<Access>& group = by_buffer[access.buffer];
    if (group.empty()) order.push_back(access.buffer);
    group.push_back(access);
  }
  return Map(order, [&](const Buffer& buffer) {
    return RegionOf(buffer, BoundingBox(by_buffer[buffer], analyzer), analyzer);
  });
}

bool Covers(const BufferRegion& outer, const BufferRegion& inner, const Analyzer& analyzer) {
  const auto wide = [](const Expr& bound) { return CastTo(kInt64, bound); };
  return outer.buffer == inner.buffer &&
         absl::c_equal(outer.ranges, inner.ranges, [&](const Range& a, const Range& b) {
           return StructurallyEqual({a.min, a.extent}, {b.min, b.extent}) ||
                  analyzer.Proves(
                      And(Le(wide(a.min), wide(b.min)),
                          Le(wide(b.min) + wide(b.extent), wide(a.min) + wide(a.extent))));
         });
}

}  // namespace

BlockAccessRegion FindBlockAccessRegion(const Block& block, Analyzer& analyzer) {
  // The copy has no axes, so FindAccesses leaves their variables in the indices.
  const Stmt inside(Block{.allocations = block.allocations,
                          .matches = block.matches,
                          .init = block.init,
                          .body = block.body});
  BlockAccessRegion result;
  std::vector<Access> reads;
  std::vector<Access> writes;
  for (Access& access : FindAccesses(inside, InnerBlocks::kTrustRegions)) {
    if (access.data == OutsideWorld()) continue;
    (!access.buffer    ? result.opaque
     : access.is_write ? writes
                       : reads)
        .push_back(std::move(access));
  }
  const Analyzer::Scope scope(analyzer);
  for (const BlockAxis& axis : block.axes) {
    // Given an axis's only value, the analyzer would put that constant in place of its name.
    if (!IsInt(axis.domain.extent, 1)) analyzer.AssumeLoop(axis.var, axis.domain);
  }
  result.reads = Regions(reads, analyzer);
  result.writes = Regions(writes, analyzer);
  std::erase_if(result.reads, [&](const BufferRegion& read) {
    return block.init && absl::c_any_of(result.writes, [&](const BufferRegion& write) {
             return Covers(write, read, analyzer);
           });
  });
  return result;
}

}  // namespace tenon
