#include "tenon/ir/semantics/index_arithmetic.h"

#include <cstdint>
#include <ranges>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "tenon/ir/build.h"
#include "tenon/ir/data_type.h"
#include "tenon/ir/equality.h"
#include "tenon/ir/expr.h"
#include "tenon/ir/operation.h"
#include "tenon/ir/rewrite.h"
#include "tenon/ir/span.h"
#include "tenon/ir/stmt.h"
#include "tenon/ir/visit.h"

namespace tenon {
namespace {

Expr ToIndexType(const Expr& value) {
  // A constant slice stays a ramp, which shows that it is contiguous.
  if (const auto* ramp = value.As<Ramp>();
      ramp != nullptr && value.type().element() == kInt32 && AsInt(ramp->base) &&
      AsInt(ramp->stride) &&
      std::in_range<int32_t>(*AsInt(ramp->base) + *AsInt(ramp->stride) * ramp->lanes))
    return Expr(Ramp{CastTo(kInt64, ramp->base), CastTo(kInt64, ramp->stride), ramp->lanes},
                value.span());
  return CastTo(kInt64.with_lanes(value.type().lanes), value);
}

// Whether a range's arithmetic could take its variable past the type that it is declared with.
bool MayOutgrow(const Range& range) {
  bool grows = false;
  for (const Expr& bound : {range.min, range.extent}) {
    ForEachExpr(bound, [&](const Expr& part) {
      const Binary* sum = AsBinary(part, BinaryOp::kAdd);
      grows |= AsBinary(part, BinaryOp::kMul) || AsCall(part, Intrinsic::kShiftLeft) ||
               (sum != nullptr && !AsInt(sum->a) && !AsInt(sum->b));
    });
  }
  return grows;
}

// Rewrite() gives an expression's value as data; AsIndex() gives it as an index.
//
// Whether a let feeds an index is known only after its uses, so a first run, with no `index_lets`,
// gives each let that might a second, wide binding, and tells which of those twins are used.
class Widener : public Rewriter {
 public:
  Widener(const PrimFunc& func, const absl::flat_hash_set<Var>* index_lets)
      : index_lets_(index_lets) {
    for (const Var& size : func.sizes) {
      wide_[size] = ToIndexType(size);
      positions_.insert(size);
    }
    for (const Param& param : func.params) {
      if (param.var.type().is_integer()) wide_[param.var] = ToIndexType(param.var);
    }
  }

  Expr Rewrite(const Expr& expr) override {
    if (const auto* load = expr.As<BufferLoad>()) {
      return Expr(BufferLoad{Replacement(load->buffer), AsIndices(load->indices), Data(load->mask)},
                  expr.span());
    }
    if (const auto* load = expr.As<FlatLoad>()) {
      return Expr(FlatLoad{load->element, load->data, AsIndex(load->index)}, expr.span());
    }
    if (const Call* at = AsCall(expr, Intrinsic::kPointerAt))
      return Expr(Call{kHandle, at->callee, {Data(at->args[0]), AsIndex(at->args[1])}},
                  expr.span());
    if (const auto* let = expr.As<Let>()) return RewriteLet(*let, false);
    if (ComparesPositions(expr)) return Widened(expr);
    if (Expr whole = OnWholeValue(expr)) return whole;
    return RewriteChildren(expr);
  }

  Stmt Rewrite(const Stmt& stmt) override {
    if (stmt.As<BufferStore>()) {
      return Edit<BufferStore>(stmt, [&](BufferStore& store) {
        store = {Replacement(store.buffer), AsIndices(store.indices), Data(store.value),
                 Data(store.mask)};
      });
    }
    if (stmt.As<FlatStore>()) {
      return Edit<FlatStore>(stmt, [&](FlatStore& store) {
        store.index = AsIndex(store.index);
        store.value = Data(store.value);
      });
    }
    if (stmt.As<For>()) {
      return Edit<For>(stmt, [&](For& loop) {
        Range range{loop.min, loop.extent};
        if (MayOutgrow(range)) NoteOutgrowing(loop.var);
        Widen(range);
        loop.min = range.min;
        loop.extent = range.extent;
        loop.var = DefineIndex(loop.var);
        loop.body = Rewrite(loop.body);
      });
    }
    if (stmt.As<Block>()) return Edit<Block>(stmt, [&](Block& block) { RewriteBlock(block); });
    if (const auto* let = stmt.As<LetStmt>()) {
      std::vector<Stmt> lets;
      for (const LetStmt& each : Bindings(*let)) lets.emplace_back(each, stmt.span());
      return Seq(lets);
    }
    return RewriteChildren(stmt);
  }

  bool has_twins() const { return !twins_.empty(); }

  // The lets whose twins `body` uses. It goes backwards, so that a twin that only unused twins use
  // is unused too.
  absl::flat_hash_set<Var> IndexLets(const Stmt& body) const {
    absl::flat_hash_set<Expr> used;
    const auto mark = [&](const Variable& /*node*/, const Expr& var) { used.insert(var); };
    absl::flat_hash_set<Var> bound;
    for (const Twin& twin : twins_) bound.insert(twin.binding.var);
    const Stmt without_statements =
        RewriteEach<LetStmt>(body, [&](const LetStmt& let, const Stmt& stmt) {
          return bound.contains(let.var) ? Seq({}) : stmt;
        });
    ForEach<Variable>(RewriteEach<Let>(without_statements,
                                       [&](const Let& let, const Expr& expr) {
                                         return bound.contains(let.var) ? let.body : expr;
                                       }),
                      mark);
    absl::flat_hash_set<Var> lets;
    for (const Twin& twin : std::views::reverse(twins_)) {
      if (!used.contains(twin.binding.var)) continue;
      lets.insert(twin.original);
      ForEach<Variable>(twin.binding.value, mark);
    }
    return lets;
  }

 private:
  struct Twin {
    Var original;
    LetStmt binding;
  };
  using Rewriter::Define;
  Buffer Define(const Buffer& buffer) override {
    BufferNode node = *buffer;
    node.shape = AsIndices(node.shape);
    node.strides = AsIndices(node.strides);
    if (node.elem_offset) node.elem_offset = AsIndex(node.elem_offset);
    return Buffer(std::move(node));
  }

  // Whether `expr` is a test such as `i + 1 < n`. Those guard accesses, and must not wrap.
  bool ComparesPositions(const Expr& expr) const {
    const auto* test = expr.As<Binary>();
    return test != nullptr && test->op >= BinaryOp::kLt && test->op <= BinaryOp::kGe &&
           test->a.type() == kInt32 && IsPosition(test->a) && IsPosition(test->b) &&
           !VarsOf(expr).empty();
  }

  // A sum of constants, and of constant multiples and fractions of loop variables and sizes.
  bool IsPosition(const Expr& expr) const {
    const auto* binary = expr.As<Binary>();
    if (binary == nullptr) return AsInt(expr) || positions_.contains(Var::From(expr));
    const bool is_linear = binary->op == BinaryOp::kAdd || binary->op == BinaryOp::kSub ||
                           ((binary->op == BinaryOp::kMul || binary->op == BinaryOp::kFloorDiv) &&
                            (AsInt(binary->a) || AsInt(binary->b)));
    return is_linear && IsPosition(binary->a) && IsPosition(binary->b);
  }

  void NoteOutgrowing(const Var& var) {
    if (var.type().is_integer() && var.type().bits < 64) outgrowing_.insert(var);
  }

  // The low bits of a sum or a product depend only on those of its operands, so as data it may use
  // a variable that is cut down to its type. A conversion, a comparison or a division must see the
  // whole value. Null for anything that is not one of those on such a variable.
  Expr OnWholeValue(const Expr& expr) {
    const auto may_outgrow = [&](const Expr& operand) {
      return outgrowing_.contains(Var::From(operand));
    };
    if (const auto* cast = expr.As<Cast>(); cast != nullptr && may_outgrow(cast->value))
      return CastTo(cast->type, wide_.at(Var::From(cast->value)));
    const auto* binary = expr.As<Binary>();
    const bool needs_all_bits = binary != nullptr ? binary->op > BinaryOp::kMul
                                                  : AsCall(expr, Intrinsic::kShiftRight) != nullptr;
    std::vector<Expr> parts = needs_all_bits ? Operands(expr) : std::vector<Expr>();
    if (absl::c_none_of(parts, may_outgrow)) return Expr();
    for (Expr& part : parts)
      part = may_outgrow(part) ? wide_.at(Var::From(part)) : ToIndexType(Data(part));
    return CastTo(expr.type(),
                  binary != nullptr
                      ? Expr(Binary{binary->op, parts[0], parts[1]}, expr.span())
                      : Expr(Call{parts[0].type(), Intrinsic::kShiftRight, parts}, expr.span()));
  }

  Var DefineIndex(const Var& var) {
    const Var wide = var.type() == kInt64 ? var : Var(var.name(), kInt64, var.span());
    positions_.insert(var);
    wide_[var] = wide;
    Replace(var, CastTo(var.type(), wide));
    return wide;
  }

  // The bindings that replace a let: as data, as an index, or in the first run both.
  std::vector<LetStmt> Bindings(const LetStmt& let) {
    const auto& [var, value] = let;
    const LetStmt as_data{var, Data(value)};
    if (!IsIndexDerived(value)) return {as_data};
    const Expr wide = Widened(value);
    if (wide.type() == var.type() && StructurallyEqual(wide, as_data.value)) {
      wide_[var] = var;
      return {as_data};
    }
    if (index_lets_ != nullptr && !index_lets_->contains(var)) return {as_data};
    const LetStmt as_index{Var(var.name(), wide.type(), var.span()), wide};
    wide_[var] = as_index.var;
    if (index_lets_ == nullptr) {
      twins_.push_back({var, as_index});
      return {as_index, as_data};
    }
    Replace(var, CastTo(var.type(), as_index.var));
    NoteOutgrowing(var);
    return {as_index};
  }

  Expr RewriteLet(const Let& let, bool as_index) {
    const std::vector<LetStmt> bindings = Bindings({let.var, let.value});
    Expr body = as_index ? Widened(let.body) : Data(let.body);
    for (const auto& [var, value] : std::views::reverse(bindings))
      body = Expr(Let{var, value, body});
    return body;
  }

  void RewriteBlock(Block& block) {
    if (block.predicate) block.predicate = Widened(block.predicate);
    for (BlockAxis& axis : block.axes) {
      if (MayOutgrow(axis.domain)) NoteOutgrowing(axis.var);
      Widen(axis.domain);
      axis.value = AsIndex(axis.value);
      axis.var = DefineIndex(axis.var);
    }
    for (Buffer& buffer : block.allocations) Redefine(buffer);
    for (MatchBuffer& match : block.matches) {
      Widen(match.source);
      for (Var& size : match.sizes) size = DefineIndex(size);
      Redefine(match.buffer);
    }
    for (auto* regions : {&block.reads, &block.writes}) {
      if (*regions) absl::c_for_each(**regions, [&](BufferRegion& region) { Widen(region); });
    }
    if (block.init) block.init = Rewrite(block.init);
    block.body = Rewrite(block.body);
  }

  void Redefine(Buffer& buffer) {
    const Buffer old = std::exchange(buffer, Define(buffer));
    Replace(old, buffer);
  }

  void Widen(Range& range) {
    // `stop - start` does not wrap even where both are data.
    const Binary* length = AsBinary(range.extent, BinaryOp::kSub);
    const bool from_stop =
        length != nullptr && range.min.type() != kInt64 && StructurallyEqual(length->b, range.min);
    range = {AsIndex(range.min),
             from_stop ? AsIndex(length->a) - AsIndex(range.min) : AsIndex(range.extent)};
  }

  void Widen(BufferRegion& region) {
    region.buffer = Replacement(region.buffer);
    for (Range& range : region.ranges) Widen(range);
  }

  Expr Data(const Expr& expr) { return expr ? Rewrite(expr) : expr; }
  Expr AsIndex(const Expr& expr) { return ToIndexType(Widened(expr)); }

  std::vector<Expr> AsIndices(std::vector<Expr> exprs) {
    for (Expr& expr : exprs) expr = AsIndex(expr);
    return exprs;
  }

  // The operands through which being an index propagates.
  static std::vector<Expr> Operands(const Expr& expr) {
    if (const auto* e = expr.As<Binary>()) return {e->a, e->b};
    if (const auto* e = expr.As<Not>()) return {e->value};
    if (const auto* e = expr.As<Select>()) return {e->condition, e->if_true, e->if_false};
    if (const auto* e = expr.As<Ramp>()) return {e->base, e->stride};
    if (const auto* e = expr.As<Broadcast>()) return {e->value};
    if (const auto* e = expr.As<Let>()) return {e->value, e->body};
    if (const auto* e = expr.As<Cast>()) {
      // A cast to a small or unsigned type asks for wrapping, as a hash function does.
      if (e->type.is_signed() && e->type.bits >= 32) return {e->value};
    }
    if (const auto* e = expr.As<Call>()) {
      const Signature signature = InfoOf(e->callee).signature;
      const bool counts_bits = e->callee == Intrinsic::kPopcount || e->callee == Intrinsic::kClz;
      if ((signature != Signature::kOther && !counts_bits) || e->callee == Intrinsic::kIfThenElse ||
          e->callee == Intrinsic::kLikely) {
        return e->args;
      }
    }
    return {};
  }

  bool IsIndexDerived(const Expr& expr) {
    if (!expr.type().is_integer() && !expr.type().is_bool()) return false;
    if (const Var var = Var::From(expr)) return wide_.contains(var);
    if (const auto known = derived_.find(expr); known != derived_.end()) return known->second;
    const bool derived =
        absl::c_any_of(Operands(expr), [&](const Expr& part) { return IsIndexDerived(part); });
    return derived_[expr] = derived;
  }

  // An integer comes back as int64 if it derives from an index; other types stay.
  Expr Widened(const Expr& expr) {
    if (!IsIndexDerived(expr)) return Data(expr);
    if (const Var var = Var::From(expr)) return wide_.at(var);
    if (const auto* let = expr.As<Let>()) return RewriteLet(*let, true);
    if (const auto* cast = expr.As<Cast>()) {
      const Expr value = Widened(cast->value);
      const bool narrows = cast->type.bits < cast->value.type().bits;
      return ToIndexType(narrows ? CastTo(cast->type, value) : value);
    }
    // A uint64 has its 64 bits already, and compares and divides in its own way.
    const auto widen = [&](const Expr& part) {
      const DataType type = part.type();
      if (type.element() == kUInt64) return CastTo(type, Widened(part));
      return type.is_integer() ? AsIndex(part) : Widened(part);
    };
    std::vector<Expr> parts = Operands(expr);
    for (Expr& part : parts) part = widen(part);
    const Span& span = expr.span();
    if (const auto* e = expr.As<Binary>()) return Expr(Binary{e->op, parts[0], parts[1]}, span);
    if (expr.As<Not>()) return Expr(Not{parts[0]}, span);
    if (expr.As<Select>()) return Expr(Select{parts[0], parts[1], parts[2]}, span);
    if (const auto* e = expr.As<Ramp>()) return Expr(Ramp{parts[0], parts[1], e->lanes}, span);
    if (const auto* e = expr.As<Broadcast>()) return Expr(Broadcast{parts[0], e->lanes}, span);
    return Expr(Call{parts.back().type(), expr.As<Call>()->callee, parts}, span);
  }

  VarMap wide_;  // The value as an index of each variable that derives from one.
  const absl::flat_hash_set<Var>* index_lets_;
  std::vector<Twin> twins_;
  absl::flat_hash_set<Var> positions_;   // The loop variables, axes and sizes.
  absl::flat_hash_set<Var> outgrowing_;  // The variables whose values may not fit their types.
  absl::flat_hash_map<Expr, bool> derived_;
};

}  // namespace

PrimFunc WidenIndexArithmetic(const PrimFunc& func) {
  Widener survey(func, nullptr);
  PrimFunc with_twins = survey.RewriteFunction(func);
  if (!survey.has_twins()) return with_twins;
  const absl::flat_hash_set<Var> index_lets = survey.IndexLets(with_twins.body);
  return Widener(func, &index_lets).RewriteFunction(func);
}

}  // namespace tenon
