#include "tenon/transforms/sums/sum_rewriter.h"

#include <span>
#include <string>

#include "absl/algorithm/container.h"
#include "absl/strings/str_cat.h"
#include "tenon/analysis/dependence/accesses.h"
#include "tenon/analysis/dependence/dependence.h"
#include "tenon/ir/build.h"
#include "tenon/ir/effects.h"
#include "tenon/ir/rewrite.h"
#include "tenon/ir/threads.h"
#include "tenon/ir/visit.h"
#include "tenon/support/lists.h"

namespace tenon {
namespace {

bool IsConcurrent(const Stmt& stmt) {
  const auto* loop = stmt.As<For>();
  return loop != nullptr && loop->kind != LoopKind::kSerial && loop->kind != LoopKind::kUnrolled;
}

}  // namespace

Stmt SumRewriter::Visit(const Stmt& stmt) {
  if (!stmt.As<For>() && !stmt.As<While>()) return VisitChildren(stmt);
  const size_t first = companions_.size();
  const std::vector<LoopSum> sums = SumsIn(stmt, analyzer_);
  return WithCompanions(sums.empty() ? VisitChildren(stmt) : RewriteLoop(stmt, sums), first);
}

Stmt SumRewriter::VisitChildren(const Stmt& stmt) {
  if (IsConcurrent(stmt)) concurrent_.push_back(stmt);
  Stmt visited = MapChildren(stmt, analyzer_, [&](const Stmt& child) { return Visit(child); });
  if (IsConcurrent(stmt)) concurrent_.pop_back();
  return visited;
}

bool SumRewriter::MayRace(const SummedElements& elements, const Stmt& loop) {
  const Buffer& buffer = elements.access().buffer;
  // Between barriers, threads may take turns at one element.
  if (elements.is_exact() && !ContainsBarrier(loop)) return false;
  if (IsShared(buffer) && (IsInKernel() || ContainsKernel(loop))) return true;
  const Stmt visit = elements.ForEach([&](const std::vector<Expr>& element) {
    return Stmt(BufferStore{buffer, element, FloatConstant(buffer->dtype, 0)});
  });
  const Stmt outermost =
      concurrent_.empty() ? visit : RewriteStmts(concurrent_.front(), [&](const Stmt& stmt) {
        return stmt == loop ? visit : stmt;
      });
  return Contains<For>(outermost, [&](const For& each, const Stmt& stmt) {
    return IsConcurrent(stmt) && FindDependence(stmt, each.var, analyzer_, {buffer->data});
  });
}

std::vector<SummedElements> SumRewriter::ElementsOf(const LoopSum& sum, const Stmt& loop,
                                                    SummedElements::Scatter scatter) {
  if (!IsPure(LengthOf(sum.buffer))) return {};
  std::vector<SummedElements> all;
  for (const Access& update : sum.updates) {
    if (MayRace(all.emplace_back(update, loop, scatter, analyzer_), loop)) return {};
  }
  return all;
}

bool SumRewriter::IsInKernel() const {
  return absl::c_any_of(concurrent_, [](const Stmt& loop) { return AxisOf(loop).has_value(); });
}

Buffer SumRewriter::Companion(const Buffer& buffer, std::string_view role, DataType dtype) {
  Buffer companion({.name = absl::StrCat(buffer->name, "_", role),
                    .dtype = dtype,
                    .shape = buffer->shape,
                    .scope = std::string(IsInKernel() ? kThreadScope : "global"),
                    .span = buffer->span});
  // The lanes of a vector share a companion, unless each has the buffer to itself.
  const auto is_shared_in = [&](const Stmt& loop) {
    return loop.As<For>()->kind == LoopKind::kVectorized && !buffer->shape.empty() &&
           !absl::c_linear_search(VarsDefinedBy(loop), buffer->data);
  };
  companions_.push_back(
      {Stmt(Allocate{companion}, buffer->span),
       static_cast<size_t>(absl::c_find_if(concurrent_, is_shared_in) - concurrent_.begin())});
  return companion;
}

Stmt SumRewriter::WithCompanions(const Stmt& stmt, size_t first) {
  const auto here =
      std::stable_partition(companions_.begin() + first, companions_.end(),
                            [&](const Pending& each) { return each.depth < concurrent_.size(); });
  if (here == companions_.end()) return stmt;
  const Stmt allocations = Seq(Map(std::span(here, companions_.end()), &Pending::allocation));
  companions_.erase(here, companions_.end());
  return Seq({allocations, stmt});
}

Stmt FollowStores(const Stmt& root, const std::vector<Stmt>& stores,
                  absl::FunctionRef<Stmt(const BufferStore&)> follower) {
  return RewriteEach<BufferStore>(root, [&](const BufferStore& store, const Stmt& stmt) {
    return absl::c_linear_search(stores, stmt) ? Seq({stmt, follower(store)}) : stmt;
  });
}

}  // namespace tenon
