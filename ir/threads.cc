#include "tenon/ir/threads.h"

#include <utility>

#include "absl/algorithm/container.h"
#include "absl/strings/str_cat.h"
#include "tenon/ir/build.h"
#include "tenon/ir/visit.h"
#include "tenon/support/lists.h"

namespace tenon {
namespace {

constexpr std::string_view kLevelNames[] = {"blockIdx", "threadIdx", "vthread"};
constexpr std::pair<Intrinsic, BinaryOp> kAtomics[] = {{Intrinsic::kAtomicAdd, BinaryOp::kAdd},
                                                       {Intrinsic::kAtomicMin, BinaryOp::kMin},
                                                       {Intrinsic::kAtomicMax, BinaryOp::kMax}};

template <class Test>
bool AnyStatement(const Stmt& root, Test test) {
  return root && (test(root) || absl::c_any_of(ChildrenOf(root), [&](const Stmt& child) {
                    return AnyStatement(child, test);
                  }));
}

}  // namespace

std::optional<ThreadAxis> ThreadAxis::FromName(std::string_view name) {
  if (name == "vthread" || name == "cthread") return ThreadAxis{ThreadLevel::kVirtual, 0};
  if (name.size() < 2 || name[name.size() - 2] != '.' || name.back() < 'x' || name.back() > 'z')
    return std::nullopt;
  const auto* level = absl::c_find(kLevelNames, name.substr(0, name.size() - 2));
  if (level == std::end(kLevelNames)) return std::nullopt;
  return ThreadAxis{static_cast<ThreadLevel>(level - kLevelNames), name.back() - 'x'};
}

std::string ThreadAxis::name() const {
  return absl::StrCat(kLevelNames[static_cast<int>(level)], ".", std::string(1, 'x' + dimension));
}

std::optional<ThreadAxis> AxisOf(const For& loop) {
  return loop.kind == LoopKind::kThreadBound ? ThreadAxis::FromName(loop.thread) : std::nullopt;
}

std::optional<ThreadAxis> AxisOf(const Stmt& stmt) {
  return stmt.As<For>() ? AxisOf(*stmt.As<For>()) : std::nullopt;
}

bool IsBoundTo(ThreadLevel level, const For& loop) {
  const std::optional<ThreadAxis> axis = AxisOf(loop);
  return axis && axis->level == level;
}

bool ContainsKernel(const Stmt& stmt) {
  return AnyStatement(stmt, [](const Stmt& part) { return AxisOf(part).has_value(); });
}

Stmt BoundLoop(ThreadAxis axis, const Var& var, const Expr& extent, const Stmt& body,
               const Span& span) {
  return Stmt(
      For{var, IntConstant(var.type(), 0), extent, body, LoopKind::kThreadBound, axis.name()},
      span);
}

Launch Launch::Of(const Stmt& kernel) {
  Launch launch{.body = kernel};
  for (const ThreadLevel level : {ThreadLevel::kWorkgroup, ThreadLevel::kThread}) {
    std::vector<const For*>& loops =
        level == ThreadLevel::kWorkgroup ? launch.workgroups : launch.threads;
    for (const For* loop = launch.body.As<For>(); loop != nullptr && IsBoundTo(level, *loop);
         loop = launch.body.As<For>()) {
      if (absl::c_any_of(loops, [&](const For* outer) { return outer->thread == loop->thread; }))
        break;
      loops.push_back(loop);
      launch.body = loop->body;
    }
  }
  return launch;
}

std::vector<const For*> Launch::loops() const { return Joined(workgroups, threads); }

bool IsShared(const Buffer& buffer) {
  return buffer->scope.starts_with("shared") || buffer->scope == "warp" ||
         buffer->scope == kWorkgroupScope;
}

bool IsLocal(const Buffer& buffer) {
  return buffer->scope.starts_with("local") || buffer->scope == kThreadScope;
}

Stmt Barrier(const Span& span) {
  return Stmt(
      Evaluate{Expr(Call{kInt32, Intrinsic::kStorageSync, {Expr(StringConstant{"shared"})}}, span)},
      span);
}

bool IsBarrier(const Stmt& stmt) {
  return stmt.As<Evaluate>() && AsCall(stmt.As<Evaluate>()->value, Intrinsic::kStorageSync);
}

bool ContainsBarrier(const Stmt& stmt) { return AnyStatement(stmt, IsBarrier); }

bool HasAtomics(DataType type) { return type.is_number() && !type.is_vector() && type.bits >= 32; }

std::optional<Atomic> MatchAtomic(const Expr& expr) {
  for (const auto& [callee, op] : kAtomics) {
    if (const Call* call = AsCall(expr, callee))
      return Atomic{op, call->args[0].As<BufferLoad>(), call->args[1]};
  }
  return std::nullopt;
}

LetInMemory ThroughMemory(const Stmt& let) {
  const auto& [var, value] = *let.As<LetStmt>();
  const Span& span = let.span();
  const Buffer cell({.name = var.name(), .dtype = var.type(), .span = span});
  const Var result(var.name(), var.type(), span);
  return {cell, Seq({Stmt(LetStmt{result, value}, span), StoreTo(cell, {}, result, span)}),
          Stmt(LetStmt{var, Expr(BufferLoad{cell}, span)}, span)};
}

Expr MakeAtomic(BinaryOp op, const Expr& place, const Expr& operand) {
  for (const auto& [callee, its_op] : kAtomics) {
    if (its_op == op && HasAtomics(place.type()))
      return Expr(Call{place.type(), callee, {place, operand}}, place.span());
  }
  return Expr();
}

}  // namespace tenon
