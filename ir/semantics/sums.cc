#include "tenon/ir/semantics/sums.h"

#include "tenon/ir/build.h"
#include "tenon/ir/effects.h"
#include "tenon/ir/equality.h"
#include "tenon/ir/operation.h"
#include "tenon/ir/visit.h"

namespace tenon {
namespace {

// A term in the type that the script added it in.
struct Term {
  Expr value;
  bool is_subtracted = false;
};
using Terms = std::vector<Term>;

bool IsElementOf(const BufferStore& store, const Expr& expr) {
  const auto* load = expr.As<BufferLoad>();
  return load != nullptr && load->buffer == store.buffer && !load->mask &&
         StructurallyEqual(load->indices, store.indices);
}

// Multiplying by -1 is exact, and keeps the sign of a zero right.
Expr Signed(const Expr& value, bool is_subtracted) { return is_subtracted ? value * -1 : value; }

Expr Widened(const Term& term, DataType type) {
  if (const Call* choice = AsCall(term.value, Intrinsic::kIfThenElse)) {
    return IfThenElse(choice->args[0], Widened({choice->args[1], term.is_subtracted}, type),
                      Widened({choice->args[2], term.is_subtracted}, type));
  }
  const Binary* product = AsBinary(term.value, BinaryOp::kMul);
  if (product == nullptr) return Signed(CastTo(type, term.value), term.is_subtracted);
  return Expr(Binary{BinaryOp::kMul, CastTo(type, product->a),
                     Signed(CastTo(type, product->b), term.is_subtracted)},
              term.value.span());
}

// What `chain` adds to the store's element. Null if it is no sum of that element and other things.
std::optional<Terms> TermsOf(const Expr& chain, const BufferStore& store) {
  const auto followed_by = [&](const Expr& earlier, const Term& last) {
    std::optional<Terms> terms = TermsOf(earlier, store);
    if (terms) terms->push_back(last);
    return terms;
  };
  if (IsElementOf(store, chain)) return Terms();
  if (const auto* cast = chain.As<Cast>()) {
    const DataType from = cast->value.type();
    return from.is_float() && (cast->type.bits > from.bits || chain == store.value)
               ? TermsOf(cast->value, store)
               : std::nullopt;
  }
  if (const Binary* difference = AsBinary(chain, BinaryOp::kSub))
    return followed_by(difference->a, {difference->b, true});
  if (const Binary* sum = AsBinary(chain, BinaryOp::kAdd)) {
    const std::optional<Terms> terms = followed_by(sum->a, {sum->b});
    return terms ? terms : followed_by(sum->b, {sum->a});
  }
  const auto* call = chain.As<Call>();
  if (call != nullptr && IsMultiplyAdd(call->callee))
    return followed_by(call->args[2],
                       {Expr(Binary{BinaryOp::kMul, call->args[0], call->args[1]}, chain.span())});
  if (call == nullptr || call->callee != Intrinsic::kIfThenElse) return std::nullopt;
  std::vector<Expr> arms;
  for (const Expr& arm : {call->args[1], call->args[2]}) {
    BufferStore alone = store;
    alone.value = arm;
    const std::optional<Terms> terms = TermsOf(arm, alone);
    if (!terms || terms->size() > 1) return std::nullopt;
    arms.push_back(terms->empty() ? FloatConstant(chain.type(), -0.0)
                                  : Widened(terms->front(), terms->front().value.type()));
  }
  const DataType type = (arms[0].type().bits > arms[1].type().bits ? arms[0] : arms[1]).type();
  return Terms{{IfThenElse(call->args[0], CastTo(type, arms[0]), CastTo(type, arms[1]))}};
}

}  // namespace

DataType AccumulatorType(DataType stored) {
  return stored.is_float() && stored.bits < 32 ? kFloat32.with_lanes(stored.lanes) : stored;
}

std::optional<SumUpdate> SumUpdate::Match(const BufferStore& store) {
  if (store.mask || !store.value.type().is_float()) return std::nullopt;
  const std::optional<Terms> terms = TermsOf(store.value, store);
  if (!terms || terms->empty() || !EffectsOf(store.value).writes.empty()) return std::nullopt;
  SumUpdate update{AccumulatorType(store.value.type())};
  bool reads_itself = false;
  for (const Term& term : *terms) {
    if (term.value.type().bits > update.type.bits) update.type = term.value.type();
    ForEachExpr(term.value, [&](const Expr& part) { reads_itself |= IsElementOf(store, part); });
  }
  if (reads_itself) return std::nullopt;
  for (const Term& term : *terms) update.terms.push_back(Widened(term, update.type));
  return update;
}

}  // namespace tenon
