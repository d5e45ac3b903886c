#include "tenon/transforms/memory/align_storage.h"

#include <cstddef>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "tenon/analysis/dependence/accesses.h"
#include "tenon/ir/build.h"
#include "tenon/ir/expr.h"
#include "tenon/ir/rewrite.h"

namespace tenon {
namespace {

Buffer Aligned(const Buffer& buffer, const std::vector<StrideAlignment>& hints) {
  BufferNode node = *buffer;
  node.strides.resize(node.shape.size());
  bool is_padded = false;
  Expr stride = Index(1);
  for (size_t d = node.shape.size(); d-- > 0;) {
    for (const auto& [data, dimension, factor, offset] : hints) {
      if (data != node.data || dimension != node.shape.size() - 1 - d || factor < 1 ||
          factor > StrideAlignment::kMaxFactor)
        continue;
      stride = stride + FloorMod(Index(offset) - stride, Index(factor));
      is_padded = true;
    }
    node.strides[d] = stride;
    stride = stride * node.shape[d];
  }
  return is_padded ? Buffer(std::move(node)) : buffer;
}

}  // namespace

PrimFunc AlignStorage(const PrimFunc& func) {
  if (func.directives.alignments.empty()) return func;
  // A view or a pointer would not know of the padding.
  absl::flat_hash_set<Var> indirect;
  for (const Access& access : FindAllAccesses(func.body)) {
    if (!access.buffer || access.buffer->is_view) indirect.insert(access.data);
  }
  const auto align = [&](const Buffer& /*original*/, const Buffer& buffer) {
    const bool is_fixed = indirect.contains(buffer->data) || !buffer->strides.empty();
    return is_fixed ? buffer : Aligned(buffer, func.directives.alignments);
  };
  return func.WithBody(RedefineBuffers(func.body, align));
}

}  // namespace tenon
