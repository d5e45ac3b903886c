#include "tenon/transforms/schedule/primitives/layouts.h"

#include <cstddef>
#include <optional>
#include <string_view>

#include "absl/algorithm/container.h"
#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/strings/str_cat.h"
#include "tenon/analysis/arith/analyzer.h"
#include "tenon/analysis/arith/image.h"
#include "tenon/analysis/arith/relax.h"
#include "tenon/analysis/dependence/accesses.h"
#include "tenon/ir/build.h"
#include "tenon/ir/rewrite.h"
#include "tenon/ir/stmt.h"
#include "tenon/ir/visit.h"
#include "tenon/support/lists.h"
#include "tenon/support/try.h"
#include "tenon/transforms/memory/double_buffer.h"
#include "tenon/transforms/schedule/common/buffer_uses.h"
#include "tenon/transforms/schedule/common/loop_tree.h"
#include "tenon/transforms/schedule/common/scopes.h"

namespace tenon {
namespace {

absl::Status CheckTemporary(std::string_view verb, const PrimFunc& func, const Buffer& buffer) {
  if (IsPlainTemporary(func, buffer)) return absl::OkStatus();
  return RefuseBuffer(
      verb, buffer,
      "it is not a temporary without views; an argument's caller sees it, so cache that first");
}

PrimFunc WithHint(const PrimFunc& func, const Buffer& hinted,
                  absl::FunctionRef<void(BufferNode&)> add) {
  return func.WithBody(
      RedefineBuffers(func.body, [&](const Buffer& original, const Buffer& buffer) {
        return original == hinted ? Edit(buffer, add) : buffer;
      }));
}

}  // namespace

absl::StatusOr<PrimFunc> TransformBufferLayout(const PrimFunc& func, const Buffer& buffer,
                                               const std::vector<Var>& from,
                                               const std::vector<Expr>& to) {
  constexpr std::string_view kVerb = "change the layout of";
  TENON_TRY(CheckTemporary(kVerb, func, buffer));
  if (from.size() != buffer->shape.size())
    return RefuseBuffer(kVerb, buffer,
                        absl::StrCat("the map must take ", buffer->shape.size(), " indices"));
  if (!HasOnlyScalarUses(buffer, func.body) || !buffer->strides.empty())
    return RefuseBuffer(kVerb, buffer, "it has strides or vector accesses");
  std::vector<Varying> elements;
  elements.reserve(from.size());
  for (size_t d = 0; d < from.size(); ++d)
    elements.push_back({from[d], {Index(0), buffer->shape[d]}});
  const auto is_foreign = [&](const Expr& index) {
    return absl::c_any_of(VarsOf(index),
                          [&](const Var& var) { return !absl::c_linear_search(from, var); });
  };
  Analyzer analyzer(func);
  const std::optional<Image> image =
      absl::c_any_of(to, is_foreign) ? std::nullopt : ImageOf(to, elements, {}, analyzer);
  if (!image || !image->is_one_to_one)
    return RefuseBuffer(kVerb, buffer, "the map is not known to keep its elements apart");
  const Buffer transformed = Edit(buffer, [&](BufferNode& copy) {
    copy.shape = Map(image->coordinates, [](const Varying& each) { return each.range.extent; });
  });
  return func.WithBody(
      Reindexed(func.body, buffer, transformed, [&](const std::vector<Expr>& indices) {
        VarMap values;
        for (size_t d = 0; d < from.size(); ++d) values[from[d]] = indices[d];
        std::vector<Expr> mapped(to.size());
        for (size_t d = 0; d < to.size(); ++d)
          mapped[d] = Substitute(to[d], values) - image->coordinates[d].range.min;
        return mapped;
      }));
}

absl::StatusOr<PrimFunc> SetBufferScope(const PrimFunc& func, const Buffer& buffer,
                                        const std::string& scope) {
  TENON_TRY(CheckTemporary("set the scope of", func, buffer));
  return func.WithBody(WithScope(func.body, buffer, scope));
}

absl::StatusOr<PrimFunc> AlignBuffer(const PrimFunc& func, const Buffer& buffer, int64_t axis,
                                     int64_t factor, int64_t offset) {
  TENON_TRY(CheckTemporary("align", func, buffer));
  const int64_t rank = buffer->shape.size();
  if (axis < -rank || axis >= rank)
    return RefuseBuffer("align", buffer, absl::StrCat("it has ", rank, " dimension(s)"));
  if (factor < 1 || factor > StrideAlignment::kMaxFactor || offset < 0)
    return RefuseBuffer("align", buffer,
                        absl::StrCat("the factor must be from 1 to ", StrideAlignment::kMaxFactor,
                                     ", and the offset not negative"));
  return WithHint(func, buffer, [&](BufferNode& copy) {
    copy.alignments.push_back({rank - 1 - (axis + rank) % rank, factor, offset % factor});
  });
}

absl::StatusOr<PrimFunc> DoubleBufferOf(const PrimFunc& func, const Buffer& buffer) {
  TENON_TRY(CheckTemporary("double", func, buffer));
  const bool can_double = Contains<For>(
      func.body, [&](const For& loop) { return FindPrefetchableFill(loop, buffer).has_value(); });
  if (!can_double)
    return RefuseBuffer(
        "double", buffer,
        "it must be computed at a serial loop, from memory that the loop does not write");
  return WithHint(func, buffer, [](BufferNode& copy) { copy.is_double_buffered = true; });
}

absl::StatusOr<PrimFunc> PrefetchIn(const PrimFunc& func, const Buffer& buffer, const Var& loop,
                                    int64_t distance) {
  const Path path = TENON_TRY(PathToLoop(func, loop));
  if (AccessesOf(buffer, path.back()).empty())
    return RefuseBuffer("prefetch", buffer,
                        "it must be used in the loop, and allocated outside it");
  if (distance < 1 || distance > kMaxSize)
    return RefuseBuffer("prefetch", buffer, "the distance must be from 1 to 2^40");
  return ReplaceAt(func, path, Edit<For>(path.back(), [&](For& copy) {
                     copy.directives.prefetches.push_back({buffer->data, distance});
                   }));
}

}  // namespace tenon
