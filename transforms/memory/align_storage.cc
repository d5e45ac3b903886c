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

class Aligner : public Rewriter {
 public:
  explicit Aligner(const PrimFunc& func) : hints_(func.directives.alignments) {
    for (const Access& access : FindAllAccesses(func.body)) {
      if (!access.buffer || access.buffer->is_view) indirect_.insert(access.data);
    }
  }

 private:
  using Rewriter::Define;
  Buffer Define(const Buffer& buffer) override {
    if (indirect_.contains(buffer->data) || !buffer->strides.empty()) return buffer;
    BufferNode node = *buffer;
    node.strides.resize(node.shape.size());
    bool is_padded = false;
    Expr stride = Index(1);
    for (size_t d = node.shape.size(); d-- > 0;) {
      for (const auto& [data, dimension, factor, offset] : hints_) {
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

  std::vector<StrideAlignment> hints_;
  absl::flat_hash_set<Var> indirect_;
};

}  // namespace

PrimFunc AlignStorage(const PrimFunc& func) {
  return func.directives.alignments.empty() ? func
                                            : func.WithBody(Aligner(func).Rewrite(func.body));
}

}  // namespace tenon
