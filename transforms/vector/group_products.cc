#include "tenon/transforms/vector/group_products.h"

#include <algorithm>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "tenon/analysis/reductions/reduction.h"
#include "tenon/ir/build.h"
#include "tenon/ir/dot_product.h"
#include "tenon/ir/equality.h"
#include "tenon/ir/expr.h"
#include "tenon/ir/operation.h"
#include "tenon/ir/rewrite.h"
#include "tenon/ir/stmt.h"
#include "tenon/ir/visit.h"
#include "tenon/support/lists.h"
#include "tenon/transforms/vector/lanes.h"

namespace tenon {
namespace {

constexpr int kMaxLanes = 64;

// A factor's value before it is widened and perhaps broadcast. Null if it is not that narrow.
Expr NarrowValueOf(const Expr& factor) {
  if (const auto* same = factor.As<Broadcast>()) return NarrowValueOf(same->value);
  const auto* cast = factor.As<Cast>();
  if (cast == nullptr) return Expr();
  const auto* same = cast->value.As<Broadcast>();
  const Expr value = same != nullptr ? same->value : cast->value;
  const DataType type = value.type().element();
  return type == kInt16 || type == kInt8 || type == kUInt8 ? value : Expr();
}

Expr ZippedLoads(const std::vector<Expr>& loads) {
  const int steps = loads.size();
  const BufferLoad& first = *loads[0].As<BufferLoad>();
  const bool is_vector = first.indices[0].type().is_vector();
  const auto start_of = [&](const Expr& index) {
    const auto* ramp = index.As<Ramp>();
    if (index.type().is_vector() != is_vector) return Expr();
    return !is_vector ? index : ramp != nullptr && IsInt(ramp->stride, steps) ? ramp->base : Expr();
  };
  const Expr start = start_of(first.indices[0]);
  for (int step = 0; step < steps; ++step) {
    const auto* load = loads[step].As<BufferLoad>();
    const Expr own = load != nullptr && !load->mask && load->buffer == first.buffer
                         ? start_of(load->indices[0])
                         : Expr();
    if (!own || Distance(start, own) != step) return Expr();
  }
  return LoadAdjacent(first.buffer, start, steps * loads[0].type().lanes);
}

// The values' lanes interleaved. Null unless they do the same to neighbours in memory, such as
// taking a field out of each with constants.
Expr Zipped(const std::vector<Expr>& values) {
  if (absl::c_linear_search(values, Expr())) return Expr();
  if (values[0].As<BufferLoad>()) return ZippedLoads(values);
  const auto* first = values[0].As<Call>();
  if (first == nullptr ||
      (first->callee != Intrinsic::kBitwiseAnd && first->callee != Intrinsic::kShiftRight))
    return Expr();
  const auto* same = first->args[1].As<Broadcast>();
  const Expr constant = same != nullptr ? same->value : first->args[1];
  if (!constant.As<Constant>()) return Expr();
  const Expr operands = Zipped(Map(values, [&](const Expr& value) {
    const Call* each = AsCall(value, first->callee);
    return each != nullptr && StructurallyEqual(each->args[1], first->args[1]) ? each->args[0]
                                                                               : Expr();
  }));
  if (!operands) return Expr();
  return Expr(Call{
      operands.type(), first->callee, {operands, BroadcastTo(operands.type().lanes, constant)}});
}

// One operand of a dot product of these factors, or null. Two steps of bytes are widened to 16
// bits.
Expr OperandOf(const std::vector<Expr>& factors) {
  const int steps = factors.size();
  const std::vector<Expr> values = Map(factors, NarrowValueOf);
  Expr zipped = steps == 2 || steps == 4 ? Zipped(values) : Expr();
  if (!zipped || zipped.type().bits * steps > 32) return Expr();
  if (zipped.type().bits * steps < 32)
    zipped = CastTo(kInt16.with_lanes(zipped.type().lanes), zipped);
  return values[0].type().is_vector() ? zipped : RepeatWord(zipped, factors[0].type().lanes);
}

// What a statement adds to adjacent int32 elements, if that is a product.
std::optional<ProductTerm> ProductIn(const Stmt& stmt) {
  const auto* store = stmt.As<BufferStore>();
  if (store == nullptr || store->buffer->dtype != kInt32) return std::nullopt;
  const Expr& index = store->indices[0];
  const auto* ramp = index.As<Ramp>();
  const bool is_adjacent = ramp != nullptr ? IsInt(ramp->stride, 1) && ramp->lanes <= kMaxLanes
                                           : !index.type().is_vector();
  return is_adjacent && IsPure(index) ? MatchSumOfProducts(*store) : std::nullopt;
}

// One dot product for the first few statements and their number, or else the first and 1.
std::pair<Stmt, int> Grouped(std::span<const Stmt> stmts) {
  const auto* first = stmts[0].As<BufferStore>();
  std::vector<Expr> as;
  std::vector<Expr> bs;
  for (const Stmt& stmt : stmts.first(std::min<size_t>(stmts.size(), 4))) {
    const std::optional<ProductTerm> product = ProductIn(stmt);
    const auto* store = stmt.As<BufferStore>();
    if (!product || store->buffer != first->buffer ||
        !StructurallyEqual(store->indices, first->indices))
      break;
    as.push_back(product->a);
    bs.push_back(product->b);
    // Two bytes at a time are for a product with wider integers. Otherwise four may follow.
    const auto is_byte = [](const Expr& factor) {
      return NarrowValueOf(factor) && NarrowValueOf(factor).type().bits == 8;
    };
    if (as.size() == 2 && is_byte(as[0]) && is_byte(bs[0])) continue;
    const DotProduct dot{Expr(BufferLoad{first->buffer, first->indices}), OperandOf(as),
                         OperandOf(bs)};
    if (dot.a && dot.b)
      return {Edit<BufferStore>(stmts[0], [&](BufferStore& copy) { copy.value = dot.ToExpr(); }),
              as.size()};
  }
  return {stmts[0], 1};
}

}  // namespace

PrimFunc GroupProducts(const PrimFunc& func) {
  return func.WithBody(
      RewriteEach<Sequence>(func.body, [](const Sequence& sequence, const Stmt& /*stmt*/) {
        std::vector<Stmt> stmts;
        for (std::span<const Stmt> rest = sequence.stmts; !rest.empty();) {
          const auto [stmt, count] = Grouped(rest);
          stmts.push_back(stmt);
          rest = rest.subspan(count);
        }
        return Seq(stmts);
      }));
}

}  // namespace tenon
