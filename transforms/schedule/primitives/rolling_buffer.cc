#include "tenon/transforms/schedule/primitives/rolling_buffer.h"

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/status/status.h"
#include "absl/strings/str_cat.h"
#include "tenon/analysis/arith/analyzer.h"
#include "tenon/analysis/arith/image.h"
#include "tenon/analysis/arith/relax.h"
#include "tenon/analysis/arith/simplifier.h"
#include "tenon/analysis/dependence/accesses.h"
#include "tenon/ir/build.h"
#include "tenon/ir/effects.h"
#include "tenon/ir/operation.h"
#include "tenon/ir/rewrite.h"
#include "tenon/ir/stmt.h"
#include "tenon/ir/visit.h"
#include "tenon/support/try.h"
#include "tenon/transforms/schedule/common/buffer_uses.h"
#include "tenon/transforms/schedule/common/loop_tree.h"
#include "tenon/transforms/schedule/common/movable_block.h"

namespace tenon {
namespace {

constexpr std::string_view kVerb = "roll the buffer of";

// Whether each element that the block writes has the same value in every iteration of
// `path[scope]`.
bool IsSameThroughout(const PrimFunc& func, const MovableBlock& movable) {
  const Stmt& loop = movable.path[movable.scope];
  std::vector<std::string> earlier;
  ForEach<Block>(loop, [&](const Block& block) { earlier.push_back(block.name); });
  earlier.erase(absl::c_find(earlier, movable.block().name), earlier.end());
  const auto is_steady = [&](const Var& input) {
    return !EffectsOf(loop).writes.contains(input) ||
           absl::c_any_of(earlier, [&](const std::string& name) {
             const absl::StatusOr<MovableBlock> producer =
                 MovableBlock::Find(func, *PathToBlock(func, name), movable.scope, kVerb);
             return producer.ok() && EffectsOf(producer->core).writes.contains(input) &&
                    !EffectsOf(producer->Remove(func).body).writes.contains(input) &&
                    absl::c_linear_search(VarsDefinedBy(loop), input) &&
                    IsSameThroughout(func, *producer);
           });
  };
  return movable.is_repeatable && absl::c_all_of(movable.Inputs(), is_steady);
}

// Whether the previous iteration wrote all that this one writes below `fresh` in dimension `d`.
bool WasWrittenBefore(const Image& written, const For& loop, size_t d, const Expr& fresh,
                      Analyzer& analyzer) {
  const Analyzer::Scope scope(analyzer);
  Image before = written;
  const VarMap previous = {{loop.var, loop.var - 1}};
  for (auto& [var, range] : before.coordinates)
    range = {Substitute(range.min, previous), Substitute(range.extent, previous)};
  before.conditions = Rewriter(previous).RewriteAll(before.conditions);
  Image old_part = written;
  old_part.conditions.push_back(Lt(written.coordinates[d].var, fresh));
  analyzer.Assume(Lt(loop.min, loop.var));
  return Includes(before, old_part, analyzer);
}

// Rolls along the loop `path[scope]`.
absl::StatusOr<PrimFunc> RollAlong(const PrimFunc& func, const Path& path, size_t scope,
                                   const Buffer& buffer) {
  const For& loop = *path[scope].As<For>();
  const MovableBlock movable = TENON_TRY(MovableBlock::Find(func, path, scope, kVerb));
  if (movable.outputs.size() != 1 || !IsSameThroughout(func, movable) ||
      EffectsOf(movable.Remove(func).body).writes.contains(buffer->data) ||
      InitEscapes(func, loop.body, buffer))
    return movable.Refuse(absl::StrCat("an element of '", buffer->name,
                                       "' may differ from one iteration to the next"));
  Analyzer analyzer = AnalyzerAt(func, std::span(path).first(scope + 2));
  const std::vector<Expr> indices =
      UsesOf(buffer, Seq({movable.block().init, movable.block().body})).back().indices;
  const std::optional<Access> site = SiteOf(func, std::span(path).subspan(scope + 1), indices);
  const std::optional<Image> written =
      site ? ImageOf(site->indices, site->loops, site->conditions, analyzer) : std::nullopt;
  for (size_t d = 0; written && d < indices.size(); ++d) {
    const auto [low, high] = Relax(site->indices[d], site->loops, {}, analyzer);
    const int64_t window = low && high ? AsInt(Simplify(high - low + 1, analyzer)).value_or(0) : 0;
    const int64_t step =
        window > 0 ? AsInt(Simplify(Substitute(low, {{loop.var, loop.var + 1}}) - low, analyzer))
                         .value_or(0)
                   : 0;
    if (step <= 0 || step >= window || !IsPure(loop.min)) continue;
    const Expr fresh = low + (window - step);
    if (!WasWrittenBefore(*written, loop, d, fresh, analyzer)) continue;

    const Stmt block = Edit<Block>(path.back(), [&](Block& copy) {
      const Expr is_fresh = Le(fresh, Substitute(indices[d], AxisValues(copy)));
      copy.predicate = And(copy.predicate, Or(Eq(loop.var, loop.min), is_fresh));
    });
    BufferNode node = *buffer;
    node.shape[d] = Index(window);
    const Buffer ring(std::move(node));
    const PrimFunc nest =
        WithoutAllocation(ReplaceAt({}, std::span(path).subspan(scope), block), buffer);
    const Stmt rolled = Reindexed(nest.body, buffer, ring, [&](std::vector<Expr> element) {
      element[d] = FloorMod(element[d], Index(window));
      return element;
    });
    return ReplaceAt(func, std::span(path).first(scope + 1),
                     Seq({Stmt(Allocate{ring}, buffer->span), rolled}));
  }
  return movable.Refuse("no loop moves a window over it in overlapping steps of constant size");
}

}  // namespace

absl::StatusOr<PrimFunc> RollBuffer(const PrimFunc& func, std::string_view name,
                                    const Buffer& buffer) {
  const Path path = TENON_TRY(PathToBlock(func, name));
  absl::Status refusal = RefuseBlock(
      kVerb, path.back(),
      absl::StrCat("'", buffer->name, "' must be a temporary that is computed at a serial loop"));
  if (!IsPlainTemporary(func, buffer) || !HasOnlyScalarUses(buffer, func.body) ||
      !buffer->strides.empty())
    return refusal;
  for (size_t scope = 0;
       scope < path.size() && absl::c_linear_search(VarsDefinedBy(path[scope]), buffer->data);
       ++scope) {
    const auto* loop = path[scope].As<For>();
    if (loop == nullptr || (loop->kind != LoopKind::kSerial && loop->kind != LoopKind::kUnrolled))
      continue;
    absl::StatusOr<PrimFunc> rolled = RollAlong(func, path, scope, buffer);
    if (rolled.ok()) return rolled;
    refusal = rolled.status();
  }
  return refusal;
}

}  // namespace tenon
