#include "tenon/codegen/llvm/task_cache.h"

#include <utility>

#include "absl/algorithm/container.h"
#include "llvm/IR/Constant.h"
#include "tenon/ir/build.h"
#include "tenon/ir/equality.h"
#include "tenon/ir/rewrite.h"
#include "tenon/ir/visit.h"

namespace tenon::llvm_backend {
namespace {

// The loop with no free variables or buffers left, so that it can be compared.
PrimFunc Closed(const Stmt& stmt, const std::vector<Var>& uses) {
  PrimFunc closed;
  for (const Var& var : uses) closed.params.push_back({var});
  BufferMap views;
  std::vector<Stmt> body;
  const auto declare = [&](const auto& access) {
    const Buffer& buffer = access.buffer;
    if (!absl::c_linear_search(uses, buffer->data) || views.contains(buffer)) return;
    views[buffer] = Buffer(
        {.dtype = buffer->dtype, .shape = {Index(0)}, .data = buffer->data, .is_view = true});
    body.emplace_back(DeclareView{views[buffer]});
  };
  ForEach<BufferLoad>(stmt, declare);
  ForEach<BufferStore>(stmt, declare);
  // The bounds are passed to the task, so they do not distinguish loops.
  body.push_back(
      Substitute(Edit<For>(stmt, [](For& loop) { loop.min = loop.extent = Index(0); }), {}, views));
  return closed.WithBody(Seq(body));
}

}  // namespace

llvm::Function*& TaskCache::Find(const Stmt& loop, const std::vector<Var>& uses,
                                 const std::vector<llvm::Value*>& captured) {
  Entry entry{Closed(loop, uses), captured, nullptr};
  absl::c_replace_if(
      entry.constants, [](const llvm::Value* value) { return !llvm::isa<llvm::Constant>(value); },
      nullptr);
  // An assertion's message holds its own place. A flat access goes through a pointer that may alias
  // other memory in one loop and not in the other.
  const bool may_share =
      !Contains<Assert>(loop) && !Contains<FlatLoad>(loop) && !Contains<FlatStore>(loop);
  std::vector<Entry>& alike = by_hash_[StructuralHash(entry.loop)];
  for (Entry& other : alike) {
    if (may_share && other.constants == entry.constants &&
        StructurallyEqual(other.loop, entry.loop))
      return other.task;
  }
  return alike.emplace_back(std::move(entry)).task;
}

}  // namespace tenon::llvm_backend
