#include "tenon/graph/known_values.h"

#include <cstddef>
#include <ranges>
#include <variant>

#include "absl/algorithm/container.h"
#include "absl/functional/function_ref.h"
#include "tenon/ir/build.h"
#include "tenon/ir/operation.h"
#include "tenon/ir/rewrite.h"
#include "tenon/ir/scalar.h"
#include "tenon/ir/stmt.h"
#include "tenon/ir/visit.h"
#include "tenon/support/lists.h"
#include "tenon/te/axis.h"
#include "tenon/te/operation.h"
#include "tenon/te/tensor.h"

namespace tenon::graph {
namespace {

// Past these, an element counts as not known: the stages that one is traced through, the nodes of
// its formula, and the elements that are worked out for one tensor.
constexpr int kMaxDepth = 200;
constexpr int64_t kMaxNodes = 200;
constexpr int64_t kMaxSteps = 100'000;

// Null unless it is fixed, and there are at most `most`.
std::optional<int64_t> CountOf(const std::vector<Expr>& shape, double most) {
  double count = 1;
  for (const Expr& extent : shape) count *= AsInt(extent) ? *AsInt(extent) : NAN;
  return count <= most ? std::optional<int64_t>(count) : std::nullopt;
}

}  // namespace

class KnownValues::Evaluator {
 public:
  Evaluator(KnownValues& known, bool may_use_inputs)
      : known_(known), may_use_inputs_(may_use_inputs) {}

  Expr ElementOf(const te::Tensor& tensor, int64_t position) {
    const std::tuple key(tensor.producer(), position, may_use_inputs_);
    if (const auto found = known_.found_.find(key); found != known_.found_.end())
      return found->second;
    if (depth_ >= kMaxDepth || ++steps_ > kMaxSteps) return Expr();
    ++depth_;
    const Expr value = WorkOut(tensor, position);
    --depth_;
    return known_.found_[key] = CountNodes(value) <= kMaxNodes ? value : Expr();
  }

 private:
  Expr WorkOut(const te::Tensor& tensor, int64_t position) {
    const te::Operation::Kind& kind = tensor.operation()->kind;
    if (const auto* input = std::get_if<te::Input>(&kind)) {
      if (may_use_inputs_) known_.asked_.insert(tensor.producer());
      const auto given = known_.inputs_.find(tensor.producer());
      const Table& table =
          may_use_inputs_ && given != known_.inputs_.end() ? given->second : input->table;
      return table ? Expr(Constant{Scalar::Read(tensor.dtype(),
                                                &table.bytes()[position * tensor.dtype().bytes()])})
                   : Expr();
    }
    const auto* formula = std::get_if<te::Formula>(&kind);
    if (formula == nullptr) return Expr();
    VarMap point;
    for (const te::Axis& axis : std::views::reverse(formula->axes)) {
      const int64_t extent = *AsInt(axis.range().extent);
      point[axis.var()] = Index(std::exchange(position, position / extent) % extent);
    }
    if (!formula->reduce) return Evaluate(formula->values[tensor.index()], point);
    std::vector<Expr> results =
        Map(formula->reduce->init, [&](const Expr& each) { return Evaluate(each, point); });
    return Reduce(*formula, 0, point, results) ? results[tensor.index()] : Expr();
  }

  bool Reduce(const te::Formula& formula, size_t level, VarMap& point, std::vector<Expr>& results) {
    const te::ReduceClause& reduce = *formula.reduce;
    if (level < reduce.axes.size()) {
      const Range& range = reduce.axes[level].range();
      if (!AsInt(range.min) || !AsInt(range.extent)) return false;
      for (int64_t n = 0; n < *AsInt(range.extent); ++n) {
        point[reduce.axes[level].var()] = range.min + n;
        if (++steps_ > kMaxSteps || !Reduce(formula, level + 1, point, results)) return false;
      }
      return true;
    }
    const std::optional<int64_t> is_taken = AsInt(Evaluate(reduce.where, point));
    if (is_taken != 1) return is_taken == 0;
    for (size_t n = 0; n < results.size(); ++n) {
      point[reduce.so_far[n]] = results[n];
      point[reduce.next[n]] = Evaluate(formula.values[n], point);
    }
    results = Map(reduce.combined, [&](const Expr& each) { return Evaluate(each, point); });
    return absl::c_all_of(results,
                          [](const Expr& each) { return each && CountNodes(each) <= kMaxNodes; });
  }

  Expr Read(const ProducerLoad& load, const VarMap& point) {
    const std::vector<Expr> shape = load.producer->shape();
    if (!CountOf(shape, kMaxSize)) return Expr();
    int64_t position = 0;
    for (size_t d = 0; d < shape.size(); ++d) {
      const int64_t index = AsInt(Evaluate(load.indices[d], point)).value_or(-1);
      if (index < 0 || index >= *AsInt(shape[d])) return Expr();
      position = position * *AsInt(shape[d]) + index;
    }
    return ElementOf(*te::Tensor::From(load.producer), position);
  }

  Expr Choose(const Expr& condition, const Expr& if_true, const Expr& if_false,
              const VarMap& point) {
    const Expr test = Evaluate(condition, point);
    if (!test || AsInt(test))
      return test ? Evaluate(IsTrue(test) ? if_true : if_false, point) : test;
    const Expr a = Evaluate(if_true, point);
    const Expr b = a ? Evaluate(if_false, point) : a;
    return b ? known_.sizes_.Simplified(Expr(Select{test, a, b})) : b;
  }

  Expr Evaluate(const Expr& expr, const VarMap& point) {
    if (const Var var = Var::From(expr)) return point.contains(var) ? point.at(var) : expr;
    if (const auto* load = expr.As<ProducerLoad>()) return Read(*load, point);
    if (const auto* select = expr.As<Select>())
      return Choose(select->condition, select->if_true, select->if_false, point);
    if (const Call* choice = AsCall(expr, Intrinsic::kIfThenElse))
      return Choose(choice->args[0], choice->args[1], choice->args[2], point);
    if (const auto* cast = expr.As<Cast>())
      return Apply({cast->value}, point, [&](const auto& v) { return CastTo(cast->type, v[0]); });
    if (const auto* negation = expr.As<Not>())
      return Apply({negation->value}, point, [](const auto& v) { return Negated(v[0]); });
    if (const auto* binary = expr.As<Binary>()) {
      return Apply({binary->a, binary->b}, point, [&](const auto& v) {
        return AreConstants(v) ? Expr(Constant{Compute(binary->op, ValueIn(v[0]), ValueIn(v[1]))})
                               : Expr(Binary{binary->op, v[0], v[1]});
      });
    }
    if (const auto* call = expr.As<Call>()) {
      return Apply(call->args, point, [&](const auto& v) {
        const bool folds =
            AreConstants(v) && v.size() <= 2 && InfoOf(call->callee).signature != Signature::kOther;
        return folds ? Expr(Constant{Compute(call->callee, ValueIn(v.front()), ValueIn(v.back()))})
                     : Expr(Call{call->type, call->callee, v});
      });
    }
    return expr.As<Constant>() ? expr : Expr();
  }

  Expr Apply(std::vector<Expr> operands, const VarMap& point,
             absl::FunctionRef<Expr(const std::vector<Expr>&)> combine) {
    for (Expr& operand : operands) {
      operand = Evaluate(operand, point);
      if (!operand) return Expr();
    }
    const Expr result = combine(operands);
    return result.As<Constant>() ? result : known_.sizes_.Simplified(result);
  }

  static bool AreConstants(const std::vector<Expr>& exprs) {
    return absl::c_all_of(exprs, [](const Expr& each) { return each.As<Constant>() != nullptr; });
  }
  static const Scalar& ValueIn(const Expr& constant) { return constant.As<Constant>()->value; }

  KnownValues& known_;
  bool may_use_inputs_;
  int depth_ = 0;
  int64_t steps_ = 0;
};

std::optional<std::vector<Expr>> KnownValues::ElementsOf(const te::Tensor& tensor,
                                                         bool may_use_inputs) {
  const std::optional<int64_t> count = CountOf(tensor.producer()->shape(), kMaxElements);
  if (!count || !tensor.status().ok()) return std::nullopt;
  // What needs no input is found first, since that was worked out stage by stage and is never deep.
  if (may_use_inputs) {
    if (std::optional<std::vector<Expr>> fixed = ElementsOf(tensor, false)) return fixed;
  }
  Evaluator evaluator(*this, may_use_inputs);
  std::vector<Expr> elements;
  for (int64_t n = 0; n < *count; ++n) {
    if (!elements.emplace_back(evaluator.ElementOf(tensor, n))) return std::nullopt;
  }
  return elements;
}

}  // namespace tenon::graph
