#include "tenon/analysis/reductions/selection.h"

#include <functional>
#include <vector>

#include "tenon/ir/build.h"
#include "tenon/ir/data_type.h"
#include "tenon/ir/effects.h"
#include "tenon/ir/equality.h"
#include "tenon/ir/expr.h"
#include "tenon/ir/operation.h"
#include "tenon/ir/rewrite.h"
#include "tenon/ir/scalar.h"
#include "tenon/ir/visit.h"

namespace tenon {
namespace {

// A longer body is no plain selection, and writing out its lets could take very long.
constexpr int kMaxNodes = 400;

bool IsElementOf(const Expr& expr, const BufferStore& store) {
  const auto* load = expr.As<BufferLoad>();
  return load != nullptr && load->buffer == store.buffer &&
         StructurallyEqual(load->indices, store.indices);
}

// The two values between which `expr` chooses, or none.
std::vector<Expr> ArmsOf(const Expr& expr) {
  if (const auto* select = expr.As<Select>()) return {select->if_true, select->if_false};
  if (const Call* choice = AsCall(expr, Intrinsic::kIfThenElse))
    return {choice->args[1], choice->args[2]};
  const auto* binary = expr.As<Binary>();
  if (binary != nullptr && (binary->op == BinaryOp::kMin || binary->op == BinaryOp::kMax))
    return {binary->a, binary->b};
  return {};
}

// The store with the value that may replace its element. Null unless it chooses between the two.
std::optional<BufferStore> Candidate(BufferStore store) {
  const std::vector<Expr> arms = ArmsOf(store.value);
  if (arms.empty() || IsElementOf(arms[0], store) == IsElementOf(arms[1], store))
    return std::nullopt;
  store.value = arms[IsElementOf(arms[0], store) ? 1 : 0];
  return store;
}

// Whether `update` takes the new value, if the old key and place are 1 and the new ones as given.
// Null if that depends on anything else.
std::optional<bool> TakesNew(const BufferStore& update, const Selection& selection, int key,
                             int place) {
  const std::function<std::optional<int>(const Expr&)> value =
      [&](const Expr& expr) -> std::optional<int> {
    if (IsElementOf(expr, selection.key) || IsElementOf(expr, selection.place)) return 1;
    if (StructurallyEqual(expr, selection.key.value)) return key;
    if (StructurallyEqual(expr, selection.place.value)) return place;
    if (const auto* negation = expr.As<Not>())
      return value(negation->value) ? std::optional<int>(value(negation->value) == 0)
                                    : std::nullopt;
    const auto* binary = expr.As<Binary>();
    const auto is_key = [&](const Expr& part) {
      return IsElementOf(part, selection.key) || StructurallyEqual(part, selection.key.value);
    };
    if (binary == nullptr || binary->op < BinaryOp::kEq || is_key(binary->a) != is_key(binary->b))
      return std::nullopt;
    const std::optional<int> a = value(binary->a);
    const std::optional<int> b = value(binary->b);
    if (!a || !b) return std::nullopt;
    if (IsLogical(binary->op)) return binary->op == BinaryOp::kAnd ? *a & *b : *a | *b;
    return Compute(binary->op, Scalar::FromInt(kInt32, *a), Scalar::FromInt(kInt32, *b)).ToInt();
  };
  const Expr& expr = update.value;
  const auto* extreme = expr.As<Binary>();
  const std::optional<int> takes_first =
      value(extreme != nullptr
                ? Expr(Binary{extreme->op == BinaryOp::kMin ? BinaryOp::kLe : BinaryOp::kGe,
                              extreme->a, extreme->b})
            : expr.As<Select>() ? expr.As<Select>()->condition
                                : expr.As<Call>()->args[0]);
  if (!takes_first) return std::nullopt;
  return (*takes_first != 0) != IsElementOf(ArmsOf(expr)[0], update);
}

std::optional<Selection> WithRoles(const BufferStore& key, const BufferStore& place) {
  const std::optional<BufferStore> new_key = Candidate(key);
  const std::optional<BufferStore> new_place = Candidate(place);
  if (!new_key || !new_place || !place.value.type().is_integer() || !IsPure(new_place->value))
    return std::nullopt;
  Selection selection{*new_key, *new_place};
  selection.wants_greatest = TakesNew(key, selection, 2, 1) == true;
  for (const int new_value : {0, 2}) {
    for (const int position : {0, 1, 2}) {
      const bool is_better = (new_value == 2) == selection.wants_greatest;
      if (TakesNew(key, selection, new_value, position) != is_better ||
          TakesNew(place, selection, new_value, position) != is_better)
        return std::nullopt;
    }
  }
  const std::optional<bool> takes_later = TakesNew(place, selection, 1, 2);
  selection.wants_first = takes_later == false;
  selection.relies_on_order = TakesNew(place, selection, 1, 0) == takes_later;
  return selection;
}

}  // namespace

std::optional<Selection> Selection::Match(const Stmt& body) {
  VarMap lets;
  std::vector<BufferStore> stores;
  for (const Stmt& written : StatementsOf(body)) {
    const Stmt stmt = Substitute(written, lets);
    if (const auto* let = written.As<LetStmt>(); let != nullptr && stores.empty()) {
      lets[let->var] = Substitute(let->value, lets);
      if (CountNodes(lets[let->var]) > kMaxNodes) return std::nullopt;
      continue;
    }
    // The second store must not see what the first has stored.
    const auto* store = written.As<BufferStore>();
    if (store == nullptr || store->mask || store->value.type().is_vector() ||
        !ArePure(stmt.As<BufferStore>()->indices) ||
        (!stores.empty() && EffectsOf(written).reads.contains(stores[0].buffer->data)))
      return std::nullopt;
    stores.push_back(*stmt.As<BufferStore>());
  }
  if (stores.size() != 2 || stores[0].buffer->data == stores[1].buffer->data) return std::nullopt;
  std::optional<Selection> selection = WithRoles(stores[0], stores[1]);
  if (!selection) selection = WithRoles(stores[1], stores[0]);
  if (!selection || Overlap(EffectsOf(selection->key.value).reads, EffectsOf(body).writes))
    return std::nullopt;
  return selection;
}

}  // namespace tenon
