#include "tenon/ir/dot_product.h"

#include <string_view>

#include "absl/algorithm/container.h"
#include "absl/strings/str_split.h"
#include "tenon/ir/build.h"
#include "tenon/ir/equality.h"
#include "tenon/ir/expr.h"
#include "tenon/ir/operation.h"

namespace tenon {

std::optional<DotProduct> DotProduct::Match(const Expr& expr) {
  const Binary* sum = AsBinary(expr, BinaryOp::kAdd);
  const Let* let = sum != nullptr ? sum->b.As<Let>() : nullptr;
  const Binary* product = let != nullptr ? AsBinary(let->value, BinaryOp::kMul) : nullptr;
  if (product == nullptr || expr.type().element() != kInt32) return std::nullopt;
  const auto* a = product->a.As<Cast>();
  const auto* b = product->b.As<Cast>();
  const auto fills_the_lanes = [&](const Cast* cast) {
    if (cast == nullptr) return false;
    const DataType type = cast->value.type();
    return type.is_integer() && type.bits < 32 && type.bits * type.lanes == 32 * expr.type().lanes;
  };
  if (!fills_the_lanes(a) || !fills_the_lanes(b)) return std::nullopt;
  const DotProduct dot{sum->a, a->value, b->value};
  return StructurallyEqual(dot.ToExpr(), expr) ? std::optional(dot) : std::nullopt;
}

Expr RepeatWord(const Expr& word, int times) {
  const Expr words = BroadcastTo(times, Expr(Call{kInt32, Intrinsic::kReinterpret, {word}}));
  return Expr(
      Call{word.type().with_lanes(word.type().lanes * times), Intrinsic::kReinterpret, {words}});
}

ByteProducts ByteProducts::Of(const CpuDescription& cpu) {
  const auto has = [&](std::string_view feature) {
    return absl::c_linear_search(absl::StrSplit(cpu.features, ','), feature);
  };
  const bool has_tiles = has("+amx-int8");
  if (has("+avx512vnni")) return {64, true, has_tiles};
  if (has("+avxvnni")) return {32, true, has_tiles};
  if (has("+dotprod")) return {16, false, has_tiles};
  return {0, false, has_tiles, has("+avx512bw") ? 64 : has("+avx2") ? 32 : has("+ssse3") ? 16 : 0};
}

Expr DotProduct::ToExpr() const {
  const int steps = 32 / a.type().bits;
  const Var products("products", kInt32.with_lanes(a.type().lanes));
  Expr total;
  for (int step = 0; step < steps; ++step) {
    Shuffle part{{products}};
    for (int lane = step; lane < a.type().lanes; lane += steps) part.lanes.push_back(lane);
    total = total ? total + Expr(part) : Expr(part);
  }
  const Expr product(
      Binary{BinaryOp::kMul, Expr(Cast{products.type(), a}), Expr(Cast{products.type(), b})});
  return Expr(Binary{BinaryOp::kAdd, sum, Expr(Let{products, product, total})});
}

}  // namespace tenon
