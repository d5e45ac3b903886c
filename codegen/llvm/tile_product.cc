#include "tenon/codegen/llvm/tile_product.h"

#include <utility>
#include <vector>

#include "tenon/analysis/arith/affine_form.h"
#include "tenon/analysis/arith/analyzer.h"
#include "tenon/ir/build.h"
#include "tenon/ir/dot_product.h"
#include "tenon/ir/equality.h"
#include "tenon/ir/operation.h"
#include "tenon/ir/visit.h"

namespace tenon::llvm_backend {
namespace {

using Matrix = TileProduct::Matrix;
constexpr int kSide = ByteProducts::kTileSide;

// An access of adjacent elements, and how far each loop moves it.
struct Strip {
  Buffer buffer;
  Expr start;
  int64_t row_step;
  int64_t depth_step;
};

std::optional<Strip> StripOf(const Expr& expr, const For& rows, const For& depth) {
  const auto* load = expr.As<BufferLoad>();
  const Ramp* ramp = load != nullptr && !load->mask ? load->indices[0].As<Ramp>() : nullptr;
  if (ramp == nullptr || !IsInt(ramp->stride, 1) || load->buffer->dtype.is_vector() ||
      !IsPure(ramp->base))
    return std::nullopt;
  AffineForm start = Analyzer().WrappingFormOf(ramp->base);
  Strip strip{load->buffer, Expr(), start.CoefficientOf(rows.var), start.CoefficientOf(depth.var)};
  start.Add(AffineForm(rows.var), -strip.row_step).Add(AffineForm(depth.var), -strip.depth_step);
  if (!start.valid()) return std::nullopt;
  strip.start = start.ToExpr(kInt64);
  if (MentionsAny(strip.start, {rows.var, depth.var})) return std::nullopt;
  strip.start = strip.start + depth.min * strip.depth_step;
  return strip;
}

Expr Reinterpreted(const Expr& expr) {
  const auto* call = expr.As<Call>();
  return call != nullptr && call->callee == Intrinsic::kReinterpret ? call->args[0] : Expr();
}

// The four bytes that every lane holds, or null.
Expr RepeatedWord(const Expr& factor) {
  const Expr words = Reinterpreted(factor);
  const Broadcast* same = words ? words.As<Broadcast>() : nullptr;
  const Expr bytes = same != nullptr ? Reinterpreted(same->value) : Expr();
  return bytes && bytes.type() == factor.type().with_lanes(4) ? bytes : Expr();
}

std::optional<TileProduct> MatchColumn(const Stmt& stmt, const For& rows, const For& depth) {
  const auto* store = stmt.As<BufferStore>();
  if (store == nullptr || store->mask || store->value.type().lanes != kSide) return std::nullopt;
  std::optional<DotProduct> dot = DotProduct::Match(store->value);
  if (!dot || dot->a.type().bits != 8 ||
      !StructurallyEqual(dot->sum, Expr(BufferLoad{store->buffer, store->indices})))
    return std::nullopt;
  if (!RepeatedWord(dot->a)) std::swap(dot->a, dot->b);
  const Expr word = RepeatedWord(dot->a);
  if (!word) return std::nullopt;
  const std::optional<Strip> sum = StripOf(dot->sum, rows, depth);
  const std::optional<Strip> a = StripOf(word, rows, depth);
  const std::optional<Strip> b = StripOf(dot->b, rows, depth);
  if (!sum || !a || !b || sum->depth_step != 0 || a->depth_step != 4 || b->row_step != 0 ||
      a->buffer->data == sum->buffer->data || b->buffer->data == sum->buffer->data)
    return std::nullopt;
  return TileProduct{{sum->buffer, sum->start, sum->row_step},
                     {a->buffer, a->start, a->row_step},
                     {b->buffer, b->start, b->depth_step}};
}

bool IsFurtherBy(int64_t elements, const Matrix& first, const Matrix& second) {
  const AffineForm distance =
      Analyzer().WrappingFormOf(second.start) - Analyzer().WrappingFormOf(first.start);
  return first.buffer == second.buffer && first.stride == second.stride && distance.valid() &&
         distance.is_constant() && distance.constant() == elements;
}

}  // namespace

std::optional<TileProduct> TileProduct::Match(const For& loop) {
  const auto* rows = loop.body.As<For>();
  if (rows == nullptr || !IsInt(rows->min, 0) || !IsPure(loop.min) ||
      !(IsInt(rows->extent, kSide) || IsInt(rows->extent, int64_t{2} * kSide)))
    return std::nullopt;
  const std::vector<Stmt> columns = StatementsOf(rows->body);
  if (columns.empty() || columns.size() > 2) return std::nullopt;
  std::optional<TileProduct> first = MatchColumn(columns.front(), *rows, loop);
  const std::optional<TileProduct> last = MatchColumn(columns.back(), *rows, loop);
  if (!first || !last) return std::nullopt;
  first->down = IsInt(rows->extent, kSide) ? 1 : 2;
  first->across = columns.size();
  const int64_t offset = int64_t{kSide} * (first->across - 1);
  const bool fits = first->sum.stride >= offset + kSide && IsFurtherBy(0, first->a, last->a) &&
                    IsFurtherBy(offset, first->sum, last->sum) &&
                    IsFurtherBy(4 * offset, first->b, last->b);
  return fits ? first : std::nullopt;
}

}  // namespace tenon::llvm_backend
