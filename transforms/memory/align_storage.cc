#include "tenon/transforms/memory/align_storage.h"

#include <cstddef>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "tenon/analysis/dependence/accesses.h"
#include "tenon/ir/build.h"
#include "tenon/ir/expr.h"
#include "tenon/ir/rewrite.h"
#include "tenon/transforms/memory/memory_hints.h"

namespace tenon {
namespace {

class Aligner : public Rewriter {
 public:
  Aligner(const PrimFunc& func, std::vector<MemoryHint> hints) : hints_(std::move(hints)) {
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
      for (const auto& [name, numbers] : hints_) {
        if (name != node.name || numbers[0] != node.shape.size() - 1 - d || numbers[1] < 1 ||
            numbers[1] > kMaxAlignment)
          continue;
        stride = stride + FloorMod(Index(numbers[2]) - stride, Index(numbers[1]));
        is_padded = true;
      }
      node.strides[d] = stride;
      stride = stride * node.shape[d];
    }
    return is_padded ? Buffer(std::move(node)) : buffer;
  }

  std::vector<MemoryHint> hints_;
  absl::flat_hash_set<Var> indirect_;
};

}  // namespace

PrimFunc AlignStorage(const PrimFunc& func) {
  std::vector<MemoryHint> hints = HintsIn(func.attrs, kStorageAlignKey, 3);
  return hints.empty() ? func : func.WithBody(Aligner(func, std::move(hints)).Rewrite(func.body));
}

}  // namespace tenon
