#include "tenon/transforms/memory/shrinker.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <utility>

#include "absl/algorithm/container.h"
#include "tenon/ir/build.h"
#include "tenon/ir/operation.h"
#include "tenon/ir/visit.h"

namespace tenon {
namespace {

// A constant bound above this may be far more than a symbolic dimension needs.
constexpr int64_t kMaxReplacementExtent = 1 << 16;

}  // namespace

void Shrinker::Plan(const Buffer& buffer, const std::vector<Access>& accesses, Analyzer& analyzer) {
  const auto is_direct = [&](const Access& access) { return access.buffer == buffer; };
  if (accesses.empty() || !absl::c_all_of(accesses, is_direct) || !buffer->strides.empty() ||
      buffer->table)
    return;
  std::vector<Range> box = WholeRegion(buffer).ranges;
  const BufferRegion used = RegionOf(buffer, BoundingBox(accesses, analyzer), analyzer);
  bool shrinks = false;
  for (size_t d = 0; d < box.size(); ++d) {
    const int64_t most = analyzer.BoundsOf(used.ranges[d].extent).high;
    if (most >= AsInt(box[d].extent).value_or(kMaxReplacementExtent) || !IsPure(used.ranges[d].min))
      continue;
    box[d] = {used.ranges[d].min, Index(std::max<int64_t>(most, 1))};
    shrinks = true;
  }
  if (shrinks) plans_[buffer->data] = std::move(box);
}

template <class AccessNode>
AccessNode Shrinker::Shifted(AccessNode access) const {
  const std::vector<Range>& box = plans_.at(access.buffer->data);
  for (size_t d = 0; d < box.size(); ++d)
    access.indices[d] = access.indices[d] - CastTo(access.indices[d].type(), box[d].min);
  return access;
}

Expr Shrinker::Rewrite(const Expr& original) {
  Expr expr = RewriteChildren(original);
  const auto* load = expr.As<BufferLoad>();
  if (load == nullptr || !plans_.contains(load->buffer->data)) return expr;
  return Expr(Shifted(*load), expr.span());
}

Stmt Shrinker::Rewrite(const Stmt& original) {
  Stmt stmt = RewriteChildren(original);
  const auto* store = stmt.As<BufferStore>();
  if (store == nullptr || !plans_.contains(store->buffer->data)) return stmt;
  return Stmt(Shifted(*store), stmt.span());
}

Buffer Shrinker::Define(const Buffer& buffer) {
  const auto plan = plans_.find(buffer->data);
  if (plan == plans_.end() || buffer->is_view) return buffer;
  BufferNode node = *buffer;
  for (size_t d = 0; d < node.shape.size(); ++d) node.shape[d] = plan->second[d].extent;
  return Buffer(std::move(node));
}

}  // namespace tenon
