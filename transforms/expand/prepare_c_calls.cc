#include "tenon/transforms/expand/prepare_c_calls.h"

#include <optional>
#include <string_view>
#include <utility>

#include "absl/strings/strip.h"
#include "tenon/ir/build.h"
#include "tenon/ir/calls.h"
#include "tenon/ir/data_type.h"
#include "tenon/ir/effects.h"
#include "tenon/ir/expr.h"
#include "tenon/ir/operation.h"
#include "tenon/ir/rewrite.h"
#include "tenon/transforms/expand/hoist_calls.h"

namespace tenon {
namespace {

bool CallsC(const Call& call) { return call.callee == Intrinsic::kCallExtern; }

std::optional<Intrinsic> AsOwnMaths(const Call& call) {
  std::string_view name = NameOf(call);
  if (call.type != kFloat64 && !(call.type == kFloat32 && absl::ConsumeSuffix(&name, "f")))
    return std::nullopt;
  // C rounds halves away from zero, has no sigmoid or rsqrt, and its abs takes an int.
  if (name == "round" || name == "sigmoid" || name == "rsqrt") return std::nullopt;
  const std::optional<Intrinsic> own = name == "fabs" ? Intrinsic::kAbs : FindIntrinsic(name);
  if (!own || (name != "fabs" && InfoOf(*own).signature != Signature::kFloat) ||
      call.args.size() != InfoOf(*own).arity + 1)
    return std::nullopt;
  const auto has_its_type = [&](const Expr& arg) { return arg.type() == call.type; };
  return std::all_of(call.args.begin() + 1, call.args.end(), has_its_type) ? own : std::nullopt;
}

Expr Prepared(const Call& call, const Expr& expr) {
  if (!CallsC(call)) return expr;
  if (const std::optional<Intrinsic> own = AsOwnMaths(call))
    return Expr(Call{call.type, *own, {call.args.begin() + 1, call.args.end()}}, expr.span());
  Call prepared = call;
  for (Expr& arg : prepared.args) {
    const DataType type = arg.type();
    if ((type.is_integer() || type.is_bool()) && !type.is_vector() && type.bits < 32)
      arg = CastTo(kInt32, arg);
  }
  if (call.type != kBool) return Expr(std::move(prepared), expr.span());
  prepared.type = kUInt8;
  return CastTo(kBool, Expr(std::move(prepared), expr.span()));
}

}  // namespace

Stmt PrepareCCalls(const Stmt& body) {
  const Stmt prepared = RewriteEach<Call>(body, Prepared);
  if (prepared == body) return body;
  return RewriteEach<For>(HoistCalls(prepared, CallsC), [](const For& loop, const Stmt& stmt) {
    if (loop.kind == LoopKind::kSerial || loop.kind == LoopKind::kUnrolled ||
        !EffectsOf(loop.body).writes.contains(OutsideWorld()))
      return stmt;
    return Edit<For>(stmt, [](For& copy) {
      if (copy.kind == LoopKind::kVectorized) {
        copy.kind = LoopKind::kSerial;
      } else {
        copy.directives.is_independent = true;
      }
    });
  });
}

}  // namespace tenon
