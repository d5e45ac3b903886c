#include "tenon/transforms/schedule/common/scopes.h"

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "tenon/analysis/arith/analyzer.h"
#include "tenon/analysis/dependence/accesses.h"
#include "tenon/analysis/dependence/dependence.h"
#include "tenon/ir/effects.h"
#include "tenon/ir/rewrite.h"
#include "tenon/ir/threads.h"
#include "tenon/ir/visit.h"
#include "tenon/transforms/schedule/common/buffer_uses.h"
#include "tenon/transforms/schedule/common/loop_tree.h"
#include "tenon/transforms/schedule/common/movable_block.h"
#include "tenon/transforms/schedule/common/simple_block.h"

namespace tenon {
namespace {

constexpr std::string_view kUnplaced = "unplaced.";

Buffer InScope(const Buffer& buffer, std::string_view scope) {
  return Edit(buffer, [&](BufferNode& copy) { copy.scope = scope; });
}

Buffer AsRequested(const Buffer& buffer) {
  return InScope(buffer, absl::StripPrefix(buffer->scope, kUnplaced));
}

// Whether each thread that writes an element of the buffer inside `path.back()` gives it the same
// value.
bool HasOneValueEach(const PrimFunc& func, const Path& path, const Buffer& buffer) {
  std::vector<Stmt> writers;
  ForEach<Block>(path.back(), [&](const Block& block, const Stmt& stmt) {
    if (block.body.As<BufferStore>() && block.body.As<BufferStore>()->buffer == buffer &&
        !block.init)
      writers.push_back(stmt);
  });
  const auto is_write = [](const Access& use) { return use.is_write; };
  if (writers.size() != 1 || absl::c_count_if(UsesOf(buffer, path.back()), is_write) != 1)
    return false;
  const Block& block = *writers[0].As<Block>();
  const BufferStore& store = *block.body.As<BufferStore>();
  if (Overlap(EffectsOf(block.body).reads, EffectsOf(path.back()).writes)) return false;
  std::vector<Var> others = VarsDefinedBy(path.back());
  std::erase_if(others, [&](const Var& var) { return absl::c_linear_search(store.indices, var); });
  return !MentionsAny(store.value, others) ||
         MovableBlock::Find(func, *PathToBlock(func, block.name), path.size() - 1, "").ok();
}

// Whether all the threads of `outer`, a loop over them, fill the buffer alike and in step.
bool IsFilledAlike(const PrimFunc& func, const Stmt& outer, const Buffer& buffer) {
  std::vector<Var> threads;
  ForEach<For>(outer, [&](const For& loop, const Stmt& stmt) {
    if (AxisOf(loop) && absl::c_linear_search(VarsDefinedBy(stmt), buffer->data))
      threads.push_back(loop.var);
  });
  std::vector<Access> writes = UsesOf(buffer, outer);
  std::erase_if(writes, [](const Access& use) { return !use.is_write; });
  std::string writer;
  ForEach<Block>(outer, [&](const Block& block) {
    if (block.body.As<BufferStore>() && block.body.As<BufferStore>()->buffer == buffer)
      writer = block.name;
  });
  const absl::StatusOr<SimpleBlock> block = SimpleBlock::Find(func, writer);
  if (writes.size() != 1 || !block.ok()) return false;
  // Any variable that `outer` defines may depend on the thread, except the write's other loops.
  std::vector<Var> suspects = VarsDefinedBy(outer);
  for (const Varying& loop : writes[0].loops) {
    if (!absl::c_linear_search(threads, loop.var)) std::erase(suspects, loop.var);
  }
  return !MayDependOn(writes[0], suspects) && !MentionsAny(block->store.value, suspects) &&
         !Overlap(EffectsOf(block->store.value).reads, EffectsOf(outer).writes);
}

class ScopeSettler {
 public:
  ScopeSettler(PrimFunc func, Buffer buffer)
      : func_(std::move(func)), buffer_(std::move(buffer)), is_shared_(WantsShared(buffer_)) {}

  PrimFunc Run() {
    const bool is_granted = !IsUsedInKernel(func_.body, false) || (Place() && ThreadsAgree());
    const std::string requested = AsRequested(buffer_)->scope;
    const std::string scope = is_granted ? requested : absl::StrCat(kUnplaced, requested);
    return scope == buffer_->scope ? func_ : func_.WithBody(WithScope(func_.body, buffer_, scope));
  }

 private:
  bool Uses(const Stmt& stmt) const {
    const Effects effects = EffectsOf(stmt);
    return effects.reads.contains(buffer_->data) || effects.writes.contains(buffer_->data);
  }
  bool Allocates(const Stmt& stmt) const {
    return absl::c_linear_search(VarsDefinedBy(stmt), buffer_->data);
  }

  bool IsUsedInKernel(const Stmt& stmt, bool in_kernel) const {
    return Uses(stmt) && (in_kernel || absl::c_any_of(ChildrenOf(stmt), [&](const Stmt& child) {
                            return IsUsedInKernel(child, AxisOf(stmt).has_value());
                          }));
  }

  // Whether a bound loop under `stmt` uses the buffer without allocating it, although the scope
  // gives each iteration of that loop its own copy.
  bool NeedsCopyPerIteration(const Stmt& stmt, bool in_kernel) const {
    if (!Uses(stmt)) return false;
    const std::optional<ThreadAxis> axis = AxisOf(stmt);
    if (axis && (!is_shared_ || !in_kernel || axis->level == ThreadLevel::kWorkgroup) &&
        !Allocates(stmt))
      return true;
    return absl::c_any_of(ChildrenOf(stmt), [&](const Stmt& child) {
      return NeedsCopyPerIteration(child, in_kernel || axis);
    });
  }

  // The path to the innermost statement that holds all the buffer's uses.
  Path PathToUses() const {
    Path path = {func_.body};
    while (true) {
      std::vector<Stmt> users = ChildrenOf(path.back());
      std::erase_if(users, [&](const Stmt& child) { return !Uses(child); });
      if (users.size() != 1 ||
          UsesOf(buffer_, users[0]).size() != UsesOf(buffer_, path.back()).size())
        return path;
      path.push_back(users[0]);
    }
  }

  bool Place() {
    if (!NeedsCopyPerIteration(func_.body, false)) return true;
    if (!IsPlainTemporary(func_, buffer_)) return false;
    const Path uses = PathToUses();
    for (size_t i = 0; i + 1 < uses.size(); ++i) {
      if (!AxisOf(uses[i]) || Allocates(uses[i]) || NeedsCopyPerIteration(uses[i + 1], true))
        continue;
      if (!IsIterationLocal(func_, std::span(uses).first(i + 2), buffer_) ||
          InitEscapes(func_, uses[i + 1], buffer_))
        return false;
      const PrimFunc rest = WithoutAllocation(func_, buffer_);
      func_ = WithAllocationInLoop(rest, *PathToLoop(rest, uses[i].As<For>()->var), buffer_);
      return true;
    }
    return false;
  }

  // Shared memory that is allocated inside a loop over threads has one copy for all those threads,
  // so they must write the same values, or touch different elements.
  bool ThreadsAgree() const {
    if (!is_shared_) return true;
    const Path uses = PathToUses();
    for (size_t i = 0; i < uses.size() && Allocates(uses[i]); ++i) {
      if (!AxisOf(uses[i]) || IsBoundTo(ThreadLevel::kWorkgroup, *uses[i].As<For>())) continue;
      if (ShapeVariesIn(uses[i], buffer_)) return false;
      const Path path(uses.begin(), uses.begin() + i + 1);
      if (IsFilledAlike(func_, uses[i], buffer_) || HasOneValueEach(func_, path, buffer_))
        return true;
      Analyzer analyzer = AnalyzerAt(func_, path);
      if (FindDependence(WithoutAllocation(func_.WithBody(uses[i]), buffer_).body,
                         uses[i].As<For>()->var, analyzer, {buffer_->data}))
        return false;
    }
    return true;
  }

  PrimFunc func_;
  Buffer buffer_;
  bool is_shared_;
};

}  // namespace

bool WantsShared(const Buffer& buffer) { return IsShared(AsRequested(buffer)); }

Stmt WithScope(const Stmt& body, const Buffer& buffer, std::string_view scope) {
  return RedefineBuffers(body, [&](const Buffer& /*original*/, const Buffer& each) {
    return each->data == buffer->data ? InScope(each, scope) : each;
  });
}

PrimFunc SettleScopes(const PrimFunc& func, const absl::flat_hash_set<Var>& fixed) {
  if (!ContainsKernel(func.body)) return func;
  PrimFunc settled = func;
  for (const Buffer& buffer : BuffersOf(func)) {
    if (!buffer->is_view && !fixed.contains(buffer->data) && !IsArgument(func, buffer) &&
        (WantsShared(buffer) || IsLocal(AsRequested(buffer))))
      settled = ScopeSettler(settled, buffer).Run();
  }
  return settled;
}

}  // namespace tenon
