#include "tenon/transforms/memory/align_storage.h"

#include <cstddef>
#include <utility>

#include "absl/container/flat_hash_set.h"
#include "tenon/analysis/dependence/accesses.h"
#include "tenon/ir/build.h"
#include "tenon/ir/expr.h"
#include "tenon/ir/rewrite.h"
#include "tenon/ir/stmt.h"
#include "tenon/ir/visit.h"

namespace tenon {
namespace {

Buffer Aligned(const Buffer& buffer) {
  BufferNode node = *buffer;
  node.strides.resize(node.shape.size());

  Expr stride = Index(1);
  for (size_t d = node.shape.size(); d-- > 0;) {
    for (const auto& [dimension, factor, offset] : buffer->alignments) {
      if (dimension != node.shape.size() - 1 - d || factor < 1 ||
          factor > StrideAlignment::kMaxFactor)
        continue;
      stride = stride + FloorMod(Index(offset) - stride, Index(factor));
    }
    node.strides[d] = stride;
    stride = stride * node.shape[d];
  }
  return Buffer(std::move(node));
}

}  // namespace

PrimFunc AlignStorage(const PrimFunc& func) {
  const bool has_hints = Contains<Allocate>(
      func.body, [&](const Allocate& each) { return !each.buffer->alignments.empty(); });
  if (!has_hints) return func;
  // A view or a pointer would not know of the padding.
  absl::flat_hash_set<Var> indirect;
  for (const Access& access : FindAllAccesses(func.body)) {
    if (!access.buffer || access.buffer->is_view) indirect.insert(access.data);
  }
  const auto align = [&](const Buffer& /*original*/, const Buffer& buffer) {
    const bool is_fixed = indirect.contains(buffer->data) || !buffer->strides.empty();
    return is_fixed || buffer->alignments.empty() ? buffer : Aligned(buffer);
  };
  return func.WithBody(RedefineBuffers(func.body, align));
}

}  // namespace tenon
