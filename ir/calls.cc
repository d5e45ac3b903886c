#include "tenon/ir/calls.h"

#include <cstddef>
#include <utility>

#include "tenon/ir/build.h"

namespace tenon {
namespace {

Expr FirstElement(const Buffer& buffer, const Span& span) {
  return Expr(BufferLoad{buffer, std::vector(buffer->shape.size(), IntConstant(kInt32, 0))}, span);
}

}  // namespace

Expr NamedCall(Intrinsic callee, DataType type, std::string name, std::vector<Expr> args,
               const Span& span) {
  args.insert(args.begin(), Expr(StringConstant{std::move(name)}, span));
  return Expr(Call{type, callee, std::move(args)}, span);
}

const std::string& NameOf(const Call& call) { return call.args[0].As<StringConstant>()->text; }

const Var& OutsideWorld() {
  static const Var* const world = new Var("a C function's own memory", kHandle);
  return *world;
}

Expr WholeBuffer(const Buffer& buffer, const Span& span) {
  return Expr(Call{kHandle, Intrinsic::kWholeBuffer, {FirstElement(buffer, span)}}, span);
}

Expr AddressOf(const Buffer& buffer, const Span& span) {
  return Expr(Call{kHandle, Intrinsic::kAddressOf, {FirstElement(buffer, span)}}, span);
}

const BufferLoad* PointeeOf(const Expr& expr) {
  const auto* call = expr.As<Call>();
  const bool points = call != nullptr && (call->callee == Intrinsic::kAddressOf ||
                                          call->callee == Intrinsic::kWholeBuffer);
  return points ? call->args[0].As<BufferLoad>() : nullptr;
}

Expr PointerAt(const Expr& pointer, const Expr& count, DataType element, const Span& span) {
  if (IsInt(count, 0)) return pointer;
  return Expr(
      Call{kHandle, Intrinsic::kPointerAt, {pointer, CastTo(kInt64, count) * element.bytes()}},
      span);
}

std::optional<AllReduce> MatchAllReduce(const Expr& expr) {
  const Call* call = AsCall(expr, Intrinsic::kAllReduce);
  if (call == nullptr) return std::nullopt;
  const std::span<const Expr> args = call->args;
  const size_t count = *AsInt(args[0]);
  return AllReduce{args.subspan(1, count), args[count + 1], args.subspan(count + 2, count),
                   args.subspan(2 * count + 2)};
}

}  // namespace tenon
