#include "tenon/transforms/vector/group_products.h"

#include <algorithm>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "tenon/analysis/reductions/reduction.h"
#include "tenon/ir/build.h"
#include "tenon/ir/dot_product.h"
#include "tenon/ir/equality.h"
#include "tenon/ir/expr.h"
#include "tenon/ir/operation.h"
#include "tenon/ir/rewrite.h"
#include "tenon/ir/stmt.h"
#include "tenon/ir/visit.h"
#include "tenon/transforms/vector/lanes.h"

namespace tenon {
namespace {

constexpr int kMaxLanes = 64;

// The load that a factor is, once widened and perhaps broadcast. Or null.
const BufferLoad* NarrowLoadIn(const Expr& factor) {
  if (const auto* same = factor.As<Broadcast>()) return NarrowLoadIn(same->value);
  const auto* cast = factor.As<Cast>();
  if (cast == nullptr) return nullptr;
  const auto* same = cast->value.As<Broadcast>();
  const auto* load = (same != nullptr ? same->value : cast->value).As<BufferLoad>();
  if (load == nullptr || load->mask) return nullptr;
  const DataType type = load->buffer->dtype;
  return type == kInt16 || type == kInt8 || type == kUInt8 ? load : nullptr;
}

// The factors' lanes interleaved, or null if a single load does not give them.
Expr Zipped(const std::vector<Expr>& factors) {
  const int steps = factors.size();
  const BufferLoad* first = NarrowLoadIn(factors[0]);
  if (first == nullptr || first->buffer->dtype.bits * steps != 32) return Expr();
  const bool is_vector = first->indices[0].type().is_vector();
  const auto start_of = [&](const Expr& index) {
    const auto* ramp = index.As<Ramp>();
    if (index.type().is_vector() != is_vector) return Expr();
    return !is_vector ? index : ramp != nullptr && IsInt(ramp->stride, steps) ? ramp->base : Expr();
  };
  const Expr start = start_of(first->indices[0]);
  for (int step = 0; step < steps; ++step) {
    const BufferLoad* load = NarrowLoadIn(factors[step]);
    const Expr own =
        load != nullptr && load->buffer == first->buffer ? start_of(load->indices[0]) : Expr();
    if (!own || Distance(start, own) != step) return Expr();
  }
  const int lanes = factors[0].type().lanes;
  return is_vector ? LoadAdjacent(first->buffer, start, steps * lanes)
                   : RepeatWord(LoadAdjacent(first->buffer, start, steps), lanes);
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
    const DotProduct dot{Expr(BufferLoad{first->buffer, first->indices}), Zipped(as), Zipped(bs)};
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
