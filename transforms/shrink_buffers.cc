#include "tenon/transforms/shrink_buffers.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/container/flat_hash_map.h"
#include "tenon/analysis/accesses.h"
#include "tenon/analysis/arith/analyzer.h"
#include "tenon/ir/build.h"
#include "tenon/ir/expr.h"
#include "tenon/ir/rewrite.h"
#include "tenon/ir/stmt.h"
#include "tenon/ir/visit.h"

namespace tenon {
namespace {

// A constant bound above this may be far more than a symbolic dimension needs.
constexpr int64_t kMaxReplacementExtent = 1 << 16;

class Shrinker : public Rewriter {
 public:
  explicit Shrinker(const PrimFunc& func) : analyzer_(func) { Plan(func.body); }

  Expr Rewrite(const Expr& original) override {
    Expr expr = RewriteChildren(original);
    const auto* load = expr.As<BufferLoad>();
    if (load == nullptr || !plans_.contains(load->buffer->data)) return expr;
    return Expr(Shifted(*load), expr.span());
  }

  Stmt Rewrite(const Stmt& original) override {
    Stmt stmt = RewriteChildren(original);
    const auto* store = stmt.As<BufferStore>();
    if (store == nullptr || !plans_.contains(store->buffer->data)) return stmt;
    return Stmt(Shifted(*store), stmt.span());
  }

 private:
  using Rewriter::Define;
  Buffer Define(const Buffer& buffer) override {
    const auto plan = plans_.find(buffer->data);
    if (plan == plans_.end() || buffer->is_view) return buffer;
    BufferNode node = *buffer;
    for (size_t d = 0; d < node.shape.size(); ++d) node.shape[d] = plan->second[d].extent;
    return Buffer(std::move(node));
  }

  template <class AccessNode>
  AccessNode Shifted(AccessNode access) const {
    const std::vector<Range>& box = plans_.at(access.buffer->data);
    for (size_t d = 0; d < box.size(); ++d) {
      access.indices[d] = access.indices[d] - CastTo(access.indices[d].type(), box[d].min);
    }
    return access;
  }

  Stmt Plan(const Stmt& stmt) {
    std::vector<Stmt> users = StatementsOf(stmt);
    std::vector<Buffer> buffers;
    for (const Stmt& user : users) {
      if (user.As<Allocate>()) buffers.push_back(user.As<Allocate>()->buffer);
    }
    if (!buffers.empty()) {
      std::erase_if(users, [](const Stmt& user) { return user.As<Allocate>(); });
      absl::flat_hash_map<Var, std::vector<Access>> accesses;
      for (Access& access : FindAccesses(Seq(users))) {
        // A tail's guard would only hide that the size is constant.
        access.conditions.clear();
        accesses[access.data].push_back(std::move(access));
      }
      for (const Buffer& buffer : buffers) PlanBuffer(buffer, accesses[buffer->data]);
    }
    return MapChildren(stmt, analyzer_, [&](const Stmt& child) { return Plan(child); });
  }

  void PlanBuffer(const Buffer& buffer, const std::vector<Access>& accesses) {
    const auto is_direct = [&](const Access& access) { return access.buffer == buffer; };
    if (accesses.empty() || !absl::c_all_of(accesses, is_direct) || !buffer->strides.empty())
      return;
    std::vector<Range> box = WholeRegion(buffer).ranges;
    const BufferRegion used = RegionOf(buffer, BoundingBox(accesses, analyzer_), analyzer_);
    bool shrinks = false;
    for (size_t d = 0; d < box.size(); ++d) {
      const int64_t most = analyzer_.BoundsOf(used.ranges[d].extent).high;
      if (most >= AsInt(box[d].extent).value_or(kMaxReplacementExtent) ||
          !IsPure(used.ranges[d].min))
        continue;
      box[d] = {used.ranges[d].min, Index(std::max<int64_t>(most, 1))};
      shrinks = true;
    }
    if (shrinks) plans_[buffer->data] = std::move(box);
  }

  Analyzer analyzer_;
  absl::flat_hash_map<Var, std::vector<Range>> plans_;
};

}  // namespace

PrimFunc ShrinkBuffers(const PrimFunc& func) {
  return func.WithBody(Shrinker(func).Rewrite(func.body));
}

}  // namespace tenon
