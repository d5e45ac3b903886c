#include "tenon/analysis/verify/touches.h"

#include <cstddef>
#include <optional>
#include <span>
#include <string_view>
#include <utility>

#include "absl/algorithm/container.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "tenon/ir/build.h"
#include "tenon/ir/operation.h"
#include "tenon/ir/script/printer.h"
#include "tenon/ir/threads.h"
#include "tenon/ir/visit.h"

namespace tenon {
namespace {

class TouchFinder : public Visitor {
 public:
  explicit TouchFinder(const Stmt& stmt) {
    const auto* block = stmt.As<Block>();
    if (block == nullptr) {
      if (!stmt.As<Attribute>()) VisitChildren(stmt);
    } else {
      if (block->predicate) Visit(block->predicate);
      for (const BlockAxis& axis : block->axes) Under(block->predicate, axis.value);
    }
    if (const auto* store = stmt.As<BufferStore>())
      AddElement(*store, /*is_write=*/true, stmt.span());
    if (const auto* store = stmt.As<FlatStore>())
      Add({{}, store->data, store->element, {store->index}, {}, true, stmt.span()});
  }

  std::vector<Touch> touches;

 private:
  void Visit(const Stmt& /*stmt*/) override {}

  void Visit(const Expr& expr) override {
    const auto* logic = expr.As<Binary>();
    if (const Call* lazy = AsCall(expr, Intrinsic::kIfThenElse);
        lazy != nullptr && lazy->args[0].type() == kBool) {
      Visit(lazy->args[0]);
      Under(lazy->args[0], lazy->args[1]);
      Under(Negated(lazy->args[0]), lazy->args[2]);
    } else if (logic != nullptr && IsLogical(logic->op) && expr.type() == kBool) {
      Visit(logic->a);
      Under(logic->op == BinaryOp::kAnd ? logic->a : Negated(logic->a), logic->b);
    } else if (const auto* let = expr.As<Let>()) {
      VisitLet(*let);
    } else {
      VisitChildren(expr);
    }
    if (const auto* load = expr.As<BufferLoad>())
      AddElement(*load, /*is_write=*/false, expr.span());
    if (const auto* load = expr.As<FlatLoad>())
      Add({{}, load->data, load->element, {load->index}, {}, false, expr.span()});
    if (const std::optional<Atomic> atomic = MatchAtomic(expr))
      AddElement(BufferLoad{atomic->place->buffer, atomic->place->indices}, /*is_write=*/true,
                 expr.span());
  }

  // A touch in the body gets its own copy of the let, so that it can be evaluated outside.
  void VisitLet(const Let& let) {
    Visit(let.value);
    const size_t first = touches.size();
    const Expr outer = std::exchange(guard_, Expr());
    Visit(let.body);
    guard_ = outer;
    const auto bind = [&](Expr& expr) {
      if (Mentions(expr, let.var)) expr = Expr(Let{let.var, let.value, expr});
    };
    for (Touch& touch : std::span(touches).subspan(first)) {
      absl::c_for_each(touch.indices, bind);
      bind(touch.guard);
      touch.guard = And(outer, touch.guard);
    }
  }

  void Under(const Expr& condition, const Expr& expr) {
    const Expr outer = std::exchange(guard_, And(guard_, condition));
    Visit(expr);
    guard_ = outer;
  }

  static Expr Lane(const Expr& vector, int lane) {
    if (!vector || !vector.type().is_vector()) return vector;
    if (const auto* same = vector.As<Broadcast>()) return same->value;
    if (const auto* ramp = vector.As<Ramp>()) return ramp->base + ramp->stride * lane;
    if (const auto* e = vector.As<Cast>()) return CastTo(e->type.element(), Lane(e->value, lane));
    if (const auto* e = vector.As<Binary>()) return Fold(e->op, Lane(e->a, lane), Lane(e->b, lane));
    return Expr(Shuffle{{vector}, {lane}});
  }

  void AddElement(const auto& node, bool is_write, const Span& span) {
    const Buffer& buffer = node.buffer;
    Add({buffer, buffer->data, buffer->dtype, node.indices, node.mask, is_write, span});
  }

  // Adds a scalar touch for each lane that matters. `vector.guard` is the access's mask.
  void Add(const Touch& vector) {
    const int lanes = vector.indices.empty() ? 1 : vector.indices.back().type().lanes;
    const bool ends_suffice = lanes > 1 && vector.indices.back().As<Ramp>() && !vector.guard;
    for (int lane = 0; lane < lanes; lane += ends_suffice ? lanes - 1 : 1) {
      Touch& touch = touches.emplace_back(vector);
      for (Expr& index : touch.indices) index = CastTo(kInt64, Lane(index, lane));
      // The mask of a vector element has a bool for each of its lanes.
      Expr is_on = Lane(vector.guard, lane * vector.unit.lanes);
      for (int part = 1; is_on && part < vector.unit.lanes; ++part)
        is_on = Or(is_on, Lane(vector.guard, lane * vector.unit.lanes + part));
      touch.guard = And(guard_, is_on);
    }
  }

  Expr guard_;
};

}  // namespace

std::vector<Touch> TouchesOf(const Stmt& stmt) { return TouchFinder(stmt).touches; }

std::string Spelling(const Touch& touch) {
  const Span& span = touch.span;
  const std::string_view name = touch.buffer ? touch.buffer->name : touch.data.name();
  const std::string_view text =
      span ? std::string_view(span.source->text).substr(span.begin, span.end - span.begin) : "";
  if (text.starts_with(name) && text.ends_with(']') && !absl::StrContains(text, '\n'))
    return std::string(text);
  return touch.buffer ? ToScript(LoadFrom(touch.buffer, touch.indices))
                      : absl::StrCat("'", name, "'");
}

}  // namespace tenon
