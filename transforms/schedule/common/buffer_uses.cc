#include "tenon/transforms/schedule/common/buffer_uses.h"

#include <cstddef>
#include <optional>
#include <utility>

#include "absl/algorithm/container.h"
#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "absl/strings/str_cat.h"
#include "tenon/analysis/arith/analyzer.h"
#include "tenon/analysis/block_access_region.h"
#include "tenon/analysis/dependence/dependence.h"
#include "tenon/ir/attributes.h"
#include "tenon/ir/build.h"
#include "tenon/ir/effects.h"
#include "tenon/ir/operation.h"
#include "tenon/ir/rewrite.h"
#include "tenon/ir/semantics/reduction_nest.h"
#include "tenon/ir/visit.h"
#include "tenon/support/lists.h"

namespace tenon {

bool IsArgument(const PrimFunc& func, const Buffer& buffer) {
  return absl::c_any_of(func.params, [&](const Param& param) { return param.buffer == buffer; });
}

bool IsPlainTemporary(const PrimFunc& func, const Buffer& buffer) {
  if (IsArgument(func, buffer)) return false;
  const auto shares_memory = [&](const Buffer& other) { return other->data == buffer->data; };
  const bool is_subject = Contains<Attribute>(func.body, [&](const Attribute& attribute) {
    return VolatileMemoryOf(attribute) == buffer->data;
  });
  return !buffer->table && WithoutAllocation(func, buffer).body != func.body &&
         absl::c_count_if(BuffersOf(func), shares_memory) == 1 && !is_subject &&
         IsPure(LengthOf(buffer)) &&
         absl::c_all_of(UsesOf(buffer, func.body),
                        [&](const Access& use) { return use.buffer == buffer && !use.atomic; });
}

bool HasOnlyScalarUses(const Buffer& buffer, const Stmt& root) {
  const auto is_wide_or_masked = [&](const auto& access) {
    return access.buffer == buffer &&
           (access.mask || (!access.indices.empty() && access.indices.back().type().is_vector()));
  };
  return !Contains<BufferLoad>(root, is_wide_or_masked) &&
         !Contains<BufferStore>(root, is_wide_or_masked);
}

bool ShapeVariesIn(const Stmt& loop, const Buffer& buffer) {
  return MentionsAny(buffer->shape, VarsDefinedBy(loop));
}

bool IsUnconditional(const Access& access) {
  return access.conditions.empty() && access.conditions_are_complete;
}

bool MayDependOn(Access access, const std::vector<Var>& vars) {
  bool may_depend =
      !access.conditions_are_complete ||
      absl::c_any_of(access.loops, [](const Varying& loop) { return !loop.range.min; });
  RewriteAccess(access, [&](const Expr& expr) {
    may_depend |= MentionsAny(expr, vars);
    return expr;
  });
  return may_depend;
}

bool IsIterationLocal(const PrimFunc& func, std::span<const Stmt> path, const Buffer& buffer) {
  for (size_t i = path.size() - 1; i-- > 0;) {
    if (absl::c_linear_search(VarsDefinedBy(path[i]), buffer->data)) break;
    if (path[i].As<While>()) return false;
    const auto* loop = path[i].As<For>();
    if (loop == nullptr) continue;
    Analyzer analyzer = AnalyzerAt(func, path.first(i + 1));
    if (FindDependence(path[i], loop->var, analyzer, {buffer->data})) return false;
  }
  return true;
}

bool InitEscapes(const PrimFunc& func, const Stmt& stmt, const Buffer& buffer) {
  return absl::c_any_of(ReductionNest::FindAll(func.body), [&](const ReductionNest& nest) {
    return nest.outermost() != stmt && absl::c_linear_search(nest.path(), stmt) &&
           absl::c_linear_search(VarsUsedBy(nest.block().As<Block>()->init), buffer->data);
  });
}

Stmt Reindexed(const Stmt& root, const Buffer& from, const Buffer& to, IndexMap map) {
  const Stmt loads = RewriteEach<BufferLoad>(root, [&](const BufferLoad& load, const Expr& expr) {
    return load.buffer == from ? Expr(BufferLoad{to, map(load.indices), load.mask}, expr.span())
                               : expr;
  });
  const Stmt stores =
      RewriteEach<BufferStore>(loads, [&](const BufferStore& store, const Stmt& stmt) {
        return store.buffer == from
                   ? Stmt(BufferStore{to, map(store.indices), store.value, store.mask}, stmt.span())
                   : stmt;
      });
  const auto reallocate = [&](const Buffer& original, const Buffer& current) {
    return original == from ? to : current;
  };
  return WithoutStaleRegions(root, RedefineBuffers(stores, reallocate, {{from, to}}));
}

Buffer TemporaryLike(const Buffer& like, std::string_view suffix, DataType dtype,
                     std::vector<Expr> shape, std::string scope) {
  return Buffer({.name = absl::StrCat(like->name, "_", suffix),
                 .dtype = dtype,
                 .shape = std::move(shape),
                 .scope = std::move(scope),
                 .span = like->span});
}

PrimFunc WithDistinctBufferNames(const PrimFunc& func) {
  const std::vector<Buffer> buffers = BuffersOf(func);
  absl::flat_hash_set<std::string> taken;
  absl::flat_hash_map<Buffer, std::string> names;
  for (const Buffer& buffer : buffers) {
    std::string name = buffer->name;
    for (int suffix = 1; !taken.insert(name).second; ++suffix)
      name = absl::StrCat(buffer->name, "_", suffix);
    if (name != buffer->name) names[buffer] = name;
  }
  const auto rename = [&](const Buffer& original, const Buffer& current) {
    if (!names.contains(original)) return current;
    return Edit(current, [&](BufferNode& copy) { copy.name = names.at(original); });
  };
  return names.empty() ? func : func.WithBody(RedefineBuffers(func.body, rename));
}

std::vector<Buffer> BuffersOf(const Block& block, Direction direction) {
  std::optional<std::vector<BufferRegion>> regions =
      direction == Direction::kRead ? block.reads : block.writes;
  if (!regions) {
    Analyzer analyzer;
    BlockAccessRegion found = FindBlockAccessRegion(block, analyzer);
    regions = std::move(direction == Direction::kRead ? found.reads : found.writes);
  }
  return Map(*regions, &BufferRegion::buffer);
}

}  // namespace tenon
