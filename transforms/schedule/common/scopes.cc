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
#include "tenon/transforms/schedule/common/simple_block.h"
#include "tenon/transforms/schedule/common/stage.h"

namespace tenon {
namespace {

constexpr std::string_view kUnplaced = "unplaced.";

Buffer AsWished(const Buffer& buffer) {
  BufferNode node = *buffer;
  node.scope = absl::StripPrefix(buffer->scope, kUnplaced);
  return Buffer(std::move(node));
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
         Stage::Find(func, *PathToBlock(func, block.name), path.size() - 1, "").ok();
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
  if (writes.size() != 1 || !block.ok() || !writes[0].conditions_are_complete ||
      absl::c_any_of(writes[0].loops, [](const Varying& loop) { return !loop.range.min; }))
    return false;
  // Whatever else the value mentions that is defined in there could depend on the thread.
  std::vector<Var> suspects = VarsDefinedBy(outer);
  for (const Varying& loop : writes[0].loops) {
    if (!absl::c_linear_search(threads, loop.var)) std::erase(suspects, loop.var);
  }
  bool is_alike = !MentionsAny(block->store.value, suspects) &&
                  !Overlap(EffectsOf(block->store.value).reads, EffectsOf(outer).writes);
  RewriteAccess(writes[0], [&](const Expr& expr) {
    is_alike &= !MentionsAny(expr, suspects);
    return expr;
  });
  return is_alike;
}

class Settler {
 public:
  Settler(PrimFunc func, Buffer buffer)
      : func_(std::move(func)), buffer_(std::move(buffer)), is_shared_(WantsShared(buffer_)) {}

  PrimFunc Run() {
    const bool is_granted = !IsUsedInKernel(func_.body, false) || (Place() && ThreadsAgree());
    const std::string wish = AsWished(buffer_)->scope;
    const std::string scope = is_granted ? wish : absl::StrCat(kUnplaced, wish);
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

  // Whether a bound loop under `stmt` uses it, does not allocate it, and gives its iterations
  // copies of their own.
  bool IsSplitUp(const Stmt& stmt, bool in_kernel) const {
    if (!Uses(stmt)) return false;
    const std::optional<ThreadAxis> axis = AxisOf(stmt);
    if (axis && (!is_shared_ || !in_kernel || axis->level == ThreadLevel::kWorkgroup) &&
        !Allocates(stmt))
      return true;
    return absl::c_any_of(ChildrenOf(stmt),
                          [&](const Stmt& child) { return IsSplitUp(child, in_kernel || axis); });
  }

  // The statements that hold all its uses.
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
    if (!IsSplitUp(func_.body, false)) return true;
    if (!IsPlainTemporary(func_, buffer_)) return false;
    const Path uses = PathToUses();
    for (size_t i = 0; i + 1 < uses.size(); ++i) {
      if (!AxisOf(uses[i]) || Allocates(uses[i]) || IsSplitUp(uses[i + 1], true)) continue;
      if (!IsConfined(func_, std::span(uses).first(i + 2), buffer_) ||
          InitEscapes(func_, uses[i + 1], buffer_))
        return false;
      const PrimFunc rest = WithoutAllocation(func_, buffer_);
      const Path loop = *PathToLoop(rest, uses[i].As<For>()->var);
      func_ = ReplaceAt(rest, loop, Edit<For>(loop.back(), [&](For& copy) {
                          copy.body = Seq({Stmt(Allocate{buffer_}, buffer_->span), copy.body});
                        }));
      return true;
    }
    return false;
  }

  // Shared memory that is allocated inside a loop over threads is one for them all.
  bool ThreadsAgree() const {
    if (!is_shared_) return true;
    const Path uses = PathToUses();
    for (size_t i = 0; i < uses.size() && Allocates(uses[i]); ++i) {
      if (!AxisOf(uses[i]) || IsBoundTo(ThreadLevel::kWorkgroup, *uses[i].As<For>())) continue;
      const std::vector<Var> own = VarsDefinedBy(uses[i]);
      if (MentionsAny(buffer_->shape, own)) return false;
      const Path path(uses.begin(), uses.begin() + i + 1);
      if (IsFilledAlike(func_, uses[i], buffer_) || HasOneValueEach(func_, path, buffer_))
        return true;
      Analyzer analyzer(func_);
      AssumeOutside(path, analyzer);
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

class Rescoper : public Rewriter {
 public:
  Rescoper(Var data, std::string_view scope) : data_(std::move(data)), scope_(scope) {}

 private:
  using Rewriter::Define;
  Buffer Define(const Buffer& original) override {
    Buffer buffer = Rewriter::Define(original);
    if (buffer->data != data_) return buffer;
    BufferNode node = *buffer;
    node.scope = scope_;
    return Buffer(std::move(node));
  }

  Var data_;
  std::string_view scope_;
};

}  // namespace

bool WantsShared(const Buffer& buffer) { return IsShared(AsWished(buffer)); }

Stmt WithScope(const Stmt& body, const Buffer& buffer, std::string_view scope) {
  return Rescoper(buffer->data, scope).Rewrite(body);
}

PrimFunc SettleScopes(const PrimFunc& func, const absl::flat_hash_set<Var>& fixed) {
  if (!ContainsKernel(func.body)) return func;
  PrimFunc settled = func;
  for (const Buffer& buffer : BuffersOf(func)) {
    const auto is_argument = [&](const Param& param) { return param.buffer == buffer; };
    if (!buffer->is_view && !fixed.contains(buffer->data) &&
        absl::c_none_of(func.params, is_argument) &&
        (WantsShared(buffer) || IsLocal(AsWished(buffer))))
      settled = Settler(settled, buffer).Run();
  }
  return settled;
}

}  // namespace tenon
