#include "tenon/transforms/expand/resolve_pointers.h"

#include <cstdint>
#include <numeric>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "absl/status/status.h"
#include "absl/strings/str_cat.h"
#include "tenon/ir/build.h"
#include "tenon/ir/calls.h"
#include "tenon/ir/data_type.h"
#include "tenon/ir/expr.h"
#include "tenon/ir/operation.h"
#include "tenon/ir/rewrite.h"
#include "tenon/ir/span.h"
#include "tenon/ir/stmt.h"
#include "tenon/ir/visit.h"
#include "tenon/support/try.h"
#include "tenon/transforms/normalize/lower_match_buffers.h"

namespace tenon {
namespace {

// `count` units of `unit` bytes past `base`.
struct Pointer {
  Var base;
  Expr count = Index(0);
  int64_t unit = 1;

  Pointer Plus(const Expr& more, int64_t more_unit) const {
    if (IsInt(count, 0)) return {base, more, more_unit};
    const int64_t common = std::gcd(unit, more_unit);
    return {base, count * (unit / common) + more * (more_unit / common), common};
  }

  // The offset in elements of `type`. Null unless it is plainly a whole number of them.
  Expr InElementsOf(DataType type) const {
    if (unit % type.bytes() == 0) return count * (unit / type.bytes());
    return AsInt(count) && IsInt(FloorMod(count * unit, Index(type.bytes())), 0)
               ? FloorDiv(count * unit, Index(type.bytes()))
               : Expr();
  }
};

class Resolver : public Rewriter {
 public:
  explicit Resolver(const PrimFunc& func) {
    for (const Param& param : func.params) {
      if (param.buffer) non_null_.insert({param.var, param.buffer->data});
    }
  }

  const absl::Status& status() const { return status_; }
  void Alias(const Var& pointer, const Var& data) { pointers_[pointer] = {data}; }

  Expr Rewrite(const Expr& expr) override {
    if (const auto* load = expr.As<FlatLoad>(); load != nullptr && pointers_.contains(load->data))
      return Expr(Rebased(*load, expr.span()), expr.span());
    if (const Call* test = AsCall(expr, Intrinsic::kIsNull)) {
      const std::optional<Pointer> pointer = Resolve(test->args[0]);
      if (pointer && non_null_.contains(pointer->base)) return BoolConstant(false);
      return Eq(Expr(Call{kUInt64, Intrinsic::kReinterpret, {Rewrite(test->args[0])}}, expr.span()),
                IntConstant(kUInt64, 0));
    }
    // Nothing can run these calls. Their addresses stay unresolved, for errors to quote as written.
    if (AsCall(expr, Intrinsic::kOpaque) || AsCall(expr, Intrinsic::kStructGet))
      keeps_addresses_ = true;
    const std::optional<Pointer> pointer =
        expr.type() == kHandle && !(keeps_addresses_ && PointeeOf(expr) != nullptr) ? Resolve(expr)
                                                                                    : std::nullopt;
    if (!pointer) return RewriteChildren(expr);
    return PointerAt(pointer->base, pointer->count * pointer->unit, kUInt8, expr.span());
  }

  Stmt Rewrite(const Stmt& stmt) override {
    const Span& span = stmt.span();
    keeps_addresses_ = false;
    if (const auto* let = stmt.As<LetStmt>(); let != nullptr && let->var.type() == kHandle) {
      std::optional<Pointer> pointer = Resolve(let->value);
      if (!pointer) return RewriteChildren(stmt);
      const Var offset("offset", kInt64, span);
      Stmt fixed = IsPure(pointer->count) && CountNodes(pointer->count) < kMaxRepeatedNodes
                       ? Seq({})
                       : Stmt(LetStmt{offset, std::exchange(pointer->count, offset)}, span);
      pointers_[let->var] = *pointer;
      return fixed;
    }
    if (const auto* store = stmt.As<FlatStore>();
        store != nullptr && pointers_.contains(store->data)) {
      FlatStore moved = Rebased(*store, span);
      moved.value = Rewrite(store->value);
      return Stmt(std::move(moved), span);
    }
    Stmt rewritten = RewriteChildren(stmt);
    return checks_.empty() ? rewritten : Seq({Seq(std::exchange(checks_, {})), rewritten});
  }

 private:
  static constexpr int64_t kMaxRepeatedNodes = 64;

  using Rewriter::Define;
  Buffer Define(const Buffer& buffer) override {
    if (!buffer->is_view || !pointers_.contains(buffer->data)) {
      Buffer defined = Rewriter::Define(buffer);
      if (!buffer->is_view) non_null_.insert(defined->data);
      return defined;
    }
    const Pointer pointer = pointers_[buffer->data];
    BufferNode view = *buffer;
    view.data = pointer.base;
    view = *Rewriter::Define(Buffer(std::move(view)));
    Expr offset = pointer.InElementsOf(view.dtype);
    if (!offset) {
      const Expr bytes = pointer.count * pointer.unit;
      offset = FloorDiv(bytes, Index(view.dtype.bytes()));
      const std::string problem =
          absl::StrCat("'", view.name, "' does not start at a multiple of its elements' size");
      checks_.emplace_back(Assert{Eq(offset * view.dtype.bytes(), bytes), problem}, view.span);
    }
    if (!IsInt(offset, 0))
      view.elem_offset = view.elem_offset ? offset + CastTo(kInt64, view.elem_offset) : offset;
    return Buffer(std::move(view));
  }

  template <class FlatAccess>
  FlatAccess Rebased(FlatAccess access, const Span& span) {
    const Pointer pointer = pointers_[access.data];
    const Expr offset = pointer.InElementsOf(access.element);
    if (!offset)
      status_.Update(ErrorAt(span, "this pointer may not be at a whole element",
                             "declare a buffer on it with T.decl_buffer"));
    const DataType type = kInt64.with_lanes(access.index.type().lanes);
    access.data = pointer.base;
    access.index = CastTo(type, Rewrite(access.index)) + CastTo(type, offset ? offset : Index(0));
    return access;
  }

  std::optional<Pointer> Resolve(const Expr& expr) {
    if (const Var var = Var::From(expr))
      return pointers_.contains(var) ? pointers_[var] : Pointer{Var::From(RewriteChildren(var))};
    if (const BufferLoad* element = PointeeOf(expr)) {
      const Buffer buffer = Replacement(element->buffer);
      std::vector<Expr> indices = RewriteAll(element->indices);
      if (!indices.empty() && indices.back().As<Ramp>())
        indices.back() = Expr(indices.back().As<Ramp>()->base);
      if (!indices.empty() && indices.back().type().is_vector())
        status_.Update(ErrorAt(expr.span(), "scattered elements have no one address"));
      return status_.ok() ? Pointer{buffer->data, OffsetOf(buffer, indices), buffer->dtype.bytes()}
                          : Pointer{buffer->data};
    }
    if (const Call* same = AsCall(expr, Intrinsic::kReinterpret);
        same != nullptr && same->args[0].type() == kHandle)
      return Resolve(same->args[0]);
    const Call* moved = AsCall(expr, Intrinsic::kPointerAt);
    const std::optional<Pointer> start = moved != nullptr ? Resolve(moved->args[0]) : std::nullopt;
    if (!start) return std::nullopt;
    const Expr bytes = Rewrite(moved->args[1]);
    const Binary* scaled = AsBinary(bytes, BinaryOp::kMul);
    const int64_t unit = scaled != nullptr ? AsInt(scaled->b).value_or(0) : 0;
    return unit > 0 ? start->Plus(scaled->a, unit) : start->Plus(bytes, 1);
  }

  absl::flat_hash_map<Var, Pointer> pointers_;
  absl::flat_hash_set<Var> non_null_;  // The handles and data pointers of buffers.
  std::vector<Stmt> checks_;
  bool keeps_addresses_ = false;
  absl::Status status_;
};

// The first buffer that is declared on `pointer` with a layout that the caller can know, or null.
Buffer FirstViewOf(const Var& pointer, const PrimFunc& func) {
  const auto is_known = [&](const Expr& expr) {
    return IsPure(expr) && absl::c_all_of(VarsOf(expr), [&](const Var& var) {
             return absl::c_linear_search(func.sizes, var) ||
                    absl::c_any_of(func.params,
                                   [&](const Param& param) { return param.var == var; });
           });
  };
  Buffer first;
  ForEach<DeclareView>(func.body, [&](const DeclareView& view) {
    const Buffer& buffer = view.buffer;
    if (!first && buffer->data == pointer && IsInt(OffsetOf(buffer, {}), 0) &&
        absl::c_all_of(buffer->shape, is_known) && absl::c_all_of(buffer->strides, is_known))
      first = buffer;
  });
  return first;
}

}  // namespace

absl::StatusOr<PrimFunc> ResolvePointers(const PrimFunc& func) {
  const bool takes_addresses = Contains<Call>(
      func.body, [](const Call& /*call*/, const Expr& expr) { return PointeeOf(expr) != nullptr; });
  // A matched buffer has no address of its own.
  PrimFunc resolved = takes_addresses ? LowerMatchBuffers(func) : func;
  Resolver resolver(resolved);
  for (Param& param : resolved.params) {
    const Buffer view =
        param.buffer || param.var.type() != kHandle ? Buffer() : FirstViewOf(param.var, resolved);
    if (!view) continue;
    param.buffer = Buffer({.name = param.var.name(),
                           .dtype = view->dtype,
                           .shape = view->shape,
                           .strides = view->strides,
                           .span = param.var.span()});
    resolver.Alias(
        std::exchange(param.var, Var(param.var.name() + "_handle", kHandle, param.var.span())),
        param.buffer->data);
  }
  resolved.body = resolver.Rewrite(resolved.body);
  TENON_TRY(resolver.status());
  return resolved;
}

}  // namespace tenon
