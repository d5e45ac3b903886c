#include "tenon/ir/semantics/match_buffer.h"

#include <cstddef>

#include "absl/algorithm/container.h"
#include "tenon/ir/build.h"
#include "tenon/ir/data_type.h"
#include "tenon/support/lists.h"

namespace tenon {

VarMap MatchedSizes(const MatchBuffer& match) {
  const auto& [source, ranges] = match.source;
  VarMap values;
  const auto bind = [&](const Expr& declared, const Expr& actual) {
    const Var size = Var::From(declared);
    if (size && absl::c_linear_search(match.sizes, size))
      values.try_emplace(size, CastTo(size.type(), actual));
  };
  const size_t dropped = ranges.size() - match.buffer->shape.size();
  const std::vector<Expr> strides = StridesOf(source);
  for (size_t d = 0; d < match.buffer->shape.size(); ++d) {
    bind(match.buffer->shape[d], ranges[dropped + d].extent);
    if (!match.buffer->strides.empty()) bind(match.buffer->strides[d], strides[dropped + d]);
  }
  bind(match.buffer->elem_offset, OffsetOf(source, SourceIndices(match, {})));
  return values;
}

std::vector<Expr> SourceIndices(const MatchBuffer& match, const std::vector<Expr>& indices) {
  std::vector<Expr> shifted = Map(match.source.ranges, &Range::min);
  auto start = shifted.end() - indices.size();
  for (const Expr& index : indices) {
    if (const auto* ramp = index.As<Ramp>(); ramp != nullptr && start->type() == kInt64) {
      // A ramp stays a ramp, so that the access still shows as contiguous.
      *start = Expr(
          Ramp{*start + CastTo(kInt64, ramp->base), CastTo(kInt64, ramp->stride), ramp->lanes});
      ++start;
      continue;
    }
    const DataType type = index.type().bits >= start->type().bits
                              ? index.type()
                              : start->type().with_lanes(index.type().lanes);
    *start = CastTo(type, *start) + CastTo(type, index);
    ++start;
  }
  return shifted;
}

}  // namespace tenon
