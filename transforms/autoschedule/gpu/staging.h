#ifndef TENON_TRANSFORMS_AUTOSCHEDULE_GPU_STAGING_H_
#define TENON_TRANSFORMS_AUTOSCHEDULE_GPU_STAGING_H_

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "tenon/ir/data_type.h"
#include "tenon/ir/expr.h"
#include "tenon/transforms/autoschedule/common/narrow_products.h"
#include "tenon/transforms/autoschedule/common/nest.h"
#include "tenon/transforms/autoschedule/gpu/gpu_config.h"
#include "tenon/transforms/autoschedule/gpu/workgroup.h"
#include "tenon/transforms/schedule/schedule.h"

namespace tenon::autoschedule {

// The copies of a product's operands in shared memory, which are made in each iteration of a loop.
class Staging {
 public:
  Staging(Schedule& schedule, const Nest& nest) : schedule_(schedule), nest_(nest) {}

  // Copies what the nest reads of `buffer` in an iteration of `at`, in the order of `layout`. It is
  // no error if it cannot: the copy for an earlier read may already have replaced this one.
  //
  // Weights are first packed as a row of such copies, with the loops `outside` before `layout`.
  // That is done once, when compiling, and a workgroup then fetches whole vectors with no guards.
  absl::Status Add(const Buffer& buffer, const Var& at, const std::vector<Var>& layout,
                   std::optional<DataType> type, const std::vector<Var>& outside = {});

  // Shares the copying among the threads. Call it once the nest's own loops are bound.
  absl::Status Bind(const WorkgroupSize& threads, bool is_double_buffered, const GpuConfig& config);

  size_t size() const { return copies_.size(); }

 private:
  Schedule& schedule_;
  const Nest& nest_;
  Var at_;
  std::vector<std::string> copies_;
  std::vector<std::string> packings_;
};

// How the device does the nest by dot products of bytes in shared memory. Null if it cannot.
std::optional<NarrowProducts> ByteProductsIn(const Nest& nest, const GpuConfig& config);

}  // namespace tenon::autoschedule

#endif  // TENON_TRANSFORMS_AUTOSCHEDULE_GPU_STAGING_H_
