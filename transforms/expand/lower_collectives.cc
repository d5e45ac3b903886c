#include "tenon/transforms/expand/lower_collectives.h"

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/status/status.h"
#include "absl/strings/str_cat.h"
#include "tenon/ir/attributes.h"
#include "tenon/ir/build.h"
#include "tenon/ir/calls.h"
#include "tenon/ir/data_type.h"
#include "tenon/ir/expr.h"
#include "tenon/ir/operation.h"
#include "tenon/ir/rewrite.h"
#include "tenon/ir/semantics/entry_checks.h"
#include "tenon/ir/span.h"
#include "tenon/ir/threads.h"
#include "tenon/support/lists.h"
#include "tenon/support/try.h"
#include "tenon/transforms/expand/hoist_calls.h"

namespace tenon {
namespace {

bool IsCollective(const Call& call) {
  return call.callee >= Intrinsic::kAllReduce && call.callee <= Intrinsic::kShuffleXor;
}

class CollectiveLowerer {
 public:
  const absl::Status& status() const { return status_; }

  Stmt Lower(const Stmt& stmt) {
    if (const Expr made = CallMadeBy(stmt); made && IsCollective(*made.As<Call>())) {
      const absl::StatusOr<Stmt> lowered = LowerCall(made, stmt.As<LetStmt>());
      status_.Update(lowered.status());
      return lowered.value_or(stmt);
    }
    if (const auto* let = stmt.As<LetStmt>()) aliases_[let->var] = let->value;
    if (const auto* block = stmt.As<Block>()) {
      for (const BlockAxis& axis : block->axes) aliases_[axis.var] = axis.value;
    }
    const auto* attribute = stmt.As<Attribute>();
    const Formula* reducer = attribute != nullptr ? ReducerOf(*attribute) : nullptr;
    const Formula* const outer = std::exchange(reducer_, reducer != nullptr ? reducer : reducer_);
    const std::optional<ThreadAxis> axis = AxisOf(stmt);
    const bool is_thread = axis && axis->level != ThreadLevel::kWorkgroup;
    if (is_thread) threads_.push_back(stmt.As<For>());
    Stmt lowered = MapChildren(stmt, [&](const Stmt& child) { return Lower(child); });
    if (is_thread) threads_.pop_back();
    reducer_ = outer;
    // The collective is the block's reduction, which reduce axes would have later passes repeat.
    if (stmt.As<Block>() && !stmt.As<Block>()->init && lowered != stmt) {
      lowered = Edit<Block>(lowered, [](Block& copy) {
        for (BlockAxis& each : copy.axes) {
          if (each.kind == AxisKind::kReduce) each.kind = AxisKind::kOpaque;
        }
      });
    }
    return reducer != nullptr ? lowered.As<Attribute>()->body : lowered;
  }

 private:
  absl::StatusOr<Stmt> LowerCall(const Expr& call, const LetStmt* let) {
    const Span& span = call.span();
    double count = 1;
    for (const For* loop : threads_) {
      count *= AsInt(loop->extent).value_or(0);
      if (count < 1 || count > kMaxSize)
        return ErrorAt(span,
                       absl::StrCat("this needs a constant number of threads on ", loop->thread));
    }
    if (const std::optional<AllReduce> reduction = MatchAllReduce(call))
      return let == nullptr ? LowerAllReduce(*reduction, span)
                            : ErrorAt(span, "T.tvm_thread_allreduce gives no value");
    return let == nullptr ? Seq({}) : LowerShuffle(*call.As<Call>(), let->var, span);
  }

  static Expr ExtentOf(const For* loop) { return CastTo(kInt64, loop->extent); }
  static Expr PositionIn(const For* loop) { return CastTo(kInt64, loop->var - loop->min); }

  // The position of a thread's loop in `threads_`. Null for a constant, which is what is left of a
  // loop of one iteration.
  absl::StatusOr<std::optional<size_t>> FindThread(Expr thread, const Span& span) const {
    while (thread.As<Cast>() || aliases_.contains(Var::From(thread)))
      thread = Expr(thread.As<Cast>() ? thread.As<Cast>()->value : aliases_.at(Var::From(thread)));
    for (size_t d = 0; d < threads_.size(); ++d) {
      if (threads_[d]->var == thread) return d;
    }
    if (thread.As<Constant>()) return std::nullopt;
    return ErrorAt(
        span, "a reduction across threads must name loops round it that are bound to threadIdx");
  }

  absl::StatusOr<Stmt> LowerAllReduce(const AllReduce& reduction, const Span& span) {
    const size_t count = reduction.values.size();
    if (reducer_ == nullptr || reducer_->identities.size() != count)
      return ErrorAt(span, absl::StrCat("this needs a T.comm_reducer of ", count, " value(s)"),
                     "put it under T.attr(reducer, \"reduce_scope\", 0)");
    const std::vector<Expr> shape = Map(threads_, ExtentOf);
    const std::vector<Expr> own = Map(threads_, PositionIn);
    std::vector<Stmt> stmts;
    std::vector<Buffer> parts;
    for (size_t i = 0; i < count; ++i) {
      const Expr& identity = reducer_->identities[i];
      if (identity.type().lanes != reduction.values[i].type().lanes)
        return ErrorAt(span, "the values and the reducer differ in their lanes");
      const Buffer& part = parts.emplace_back(BufferNode{.name = "parts",
                                                         .dtype = identity.type(),
                                                         .shape = shape,
                                                         .scope = "shared",
                                                         .span = span});
      stmts.emplace_back(Allocate{part}, span);
      const Expr value = CastTo(identity.type(), reduction.values[i]);
      stmts.push_back(StoreTo(part, own, IfThenElse(reduction.condition, value, identity), span));
    }
    std::vector<Expr> first = own;
    for (const Expr& thread : reduction.threads) {
      const std::optional<size_t> d = TENON_TRY(FindThread(thread, span));
      if (!d || IsInt(first[*d], 0)) continue;
      first[*d] = Index(0);
      const int64_t extent = *AsInt(shape[*d]);
      for (int64_t step = std::bit_ceil<uint64_t>(extent) / 2; step > 0; step /= 2) {
        std::vector<Expr> other = own;
        other[*d] = own[*d] + step;
        stmts.push_back(Guarded(Lt(own[*d], Index(std::min(step, extent - step))),
                                Combine(parts, own, other, span)));
      }
    }
    for (size_t i = 0; i < count; ++i)
      stmts.push_back(StoreAt(reduction.places[i], Expr(BufferLoad{parts[i], first}, span), span));
    return Seq(stmts);
  }

  Stmt Combine(const std::vector<Buffer>& parts, const std::vector<Expr>& own,
               const std::vector<Expr>& other, const Span& span) const {
    std::vector<Stmt> stmts;
    for (size_t i = 0; i < reducer_->parameters.size(); ++i) {
      const Expr operand = LoadFrom(parts[i % parts.size()], i < parts.size() ? own : other, span);
      stmts.emplace_back(LetStmt{reducer_->parameters[i], operand}, span);
    }
    for (size_t i = 0; i < parts.size(); ++i)
      stmts.emplace_back(BufferStore{parts[i], own, reducer_->results[i]}, span);
    return Clone(Seq(stmts));
  }

  static Stmt StoreAt(const Expr& place, const Expr& value, const Span& span) {
    if (const auto* element = place.As<BufferLoad>())
      return StoreTo(element->buffer, element->indices, CastTo(place.type(), value), span);
    if (const auto* flat = place.As<FlatLoad>())
      return Stmt(FlatStore{flat->element, flat->data, flat->index, CastTo(place.type(), value)},
                  span);
    return Stmt(FlatStore{value.type(), Var::From(place), Index(0), value}, span);
  }

  Stmt LowerShuffle(const Call& call, const Var& target, const Span& span) const {
    // Neighbours differ in threadIdx.x, and then in y and z.
    std::vector<const For*> loops = threads_;
    absl::c_stable_sort(loops, [](const For* a, const For* b) {
      return std::pair(AxisOf(*a)->level, AxisOf(*a)->dimension) >
             std::pair(AxisOf(*b)->level, AxisOf(*b)->dimension);
    });
    Expr own = Index(0);
    int64_t count = 1;
    for (const For* loop : loops) {
      own = own * *AsInt(loop->extent) + PositionIn(loop);
      count *= *AsInt(loop->extent);
    }
    const Var lane("lane", kInt64, span);
    const Var from("source", kInt64, span);
    const Expr width = CastTo(kInt64, call.args[3]);
    const Expr start = own - FloorMod(own, width);
    Expr source = start + FloorMod(lane, width);
    Expr lowest = start;
    if (call.callee == Intrinsic::kShuffleUp) source = own - lane;
    if (call.callee == Intrinsic::kShuffleDown) source = own + lane;
    if (call.callee == Intrinsic::kShuffleXor) {
      source = CastTo(
          kInt64,
          Expr(Call{kInt32, Intrinsic::kBitwiseXor, {CastTo(kInt32, own), CastTo(kInt32, lane)}},
               span));
      lowest = own - FloorMod(own, CastTo(kInt64, call.args[4]));
    }
    const Buffer lanes({.name = "lanes",
                        .dtype = call.type,
                        .shape = {Index(count)},
                        .scope = "shared",
                        .span = span});
    // A thread whose source is out of reach keeps its own value.
    const Expr reaches = And(And(Le(lowest, from), Lt(from, start + width)),
                             And(Le(Index(0), from), Lt(from, Index(count))));
    const auto load = [&](const Expr& index) { return Expr(BufferLoad{lanes, {index}}, span); };
    return Seq({Stmt(Allocate{lanes}, span), Stmt(BufferStore{lanes, {own}, call.args[1]}, span),
                Stmt(LetStmt{lane, CastTo(kInt64, call.args[2])}, span),
                Stmt(LetStmt{from, source}, span),
                Stmt(LetStmt{target, IfThenElse(reaches, load(from), load(own))}, span)});
  }

  std::vector<const For*> threads_;
  const Formula* reducer_ = nullptr;
  VarMap aliases_;
  absl::Status status_;
};

}  // namespace

absl::StatusOr<Stmt> LowerCollectives(const Stmt& body) {
  CollectiveLowerer lowerer;
  Stmt lowered = lowerer.Lower(HoistCalls(body, IsCollective));
  TENON_TRY(lowerer.status());
  return lowered;
}

}  // namespace tenon
