#include "tenon/transforms/lower/widen_offsets.h"

#include <cstdint>
#include <vector>

#include "tenon/ir/build.h"
#include "tenon/ir/data_type.h"
#include "tenon/ir/expr.h"
#include "tenon/ir/operation.h"
#include "tenon/ir/rewrite.h"
#include "tenon/ir/stmt.h"
#include "tenon/ir/visit.h"

namespace tenon {
namespace {

Expr Widened(const Expr& index, const Expr& extent) {
  const auto* cast = index.As<Cast>();
  const auto* sum =
      cast != nullptr && cast->value.type() == kInt32 ? cast->value.As<Binary>() : nullptr;
  if (sum == nullptr || (sum->op != BinaryOp::kAdd && sum->op != BinaryOp::kSub) || !AsInt(sum->b))
    return index;
  const int64_t offset = sum->op == BinaryOp::kAdd ? *AsInt(sum->b) : -*AsInt(sum->b);
  // Going down from the least int32 would land near the greatest, which a huge buffer has.
  const bool may_wrap =
      offset < 0 ? AsInt(extent).value_or(kMaxSize) - offset > INT32_MAX : offset > INT32_MAX;
  return may_wrap ? index : CastTo(index.type(), sum->a) + offset;
}

template <class Node>
void WidenIn(Node& access) {
  for (size_t d = 0; d < access.indices.size(); ++d)
    access.indices[d] = Widened(access.indices[d], access.buffer->shape[d]);
}

}  // namespace

PrimFunc WidenOffsets(const PrimFunc& func) {
  const Stmt body =
      RewriteEach<BufferLoad>(func.body, [](const BufferLoad& load, const Expr& expr) {
        if (ArePure(load.indices)) return expr;
        BufferLoad copy = load;
        WidenIn(copy);
        return Expr(copy, expr.span());
      });
  return func.WithBody(
      RewriteEach<BufferStore>(body, [](const BufferStore& store, const Stmt& stmt) {
        return ArePure(store.indices) ? stmt : Edit<BufferStore>(stmt, WidenIn<BufferStore>);
      }));
}

}  // namespace tenon
