#include "tenon/te/ops/recurrent.h"

#include <cstddef>
#include <string_view>
#include <utility>

#include "absl/algorithm/container.h"
#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "tenon/ir/data_type.h"
#include "tenon/ir/semantics/sums.h"
#include "tenon/support/diagnostic.h"
#include "tenon/support/try.h"
#include "tenon/te/axis.h"
#include "tenon/te/compute.h"
#include "tenon/te/operation.h"
#include "tenon/te/ops/dimensions.h"
#include "tenon/te/ops/linear.h"
#include "tenon/te/reduction.h"
#include "tenon/te/scan.h"

namespace tenon::te::ops {
namespace {

// What the three kinds share. A state has one more row than there are steps: row t is after t of
// them.
class Steps {
 public:
  using Formula = absl::FunctionRef<Value(const Value& t, const Value& b, const Value& unit)>;

  static absl::StatusOr<Steps> Of(const Tensor& x, const RecurrentLayer& layer, int gates,
                                  const std::string& name) {
    TENON_TRY(StatusOf({x.shape()[2], layer.recurrence.shape()[1]}));
    TENON_TRY(CheckFloats(x));
    const Value batch = x.shape()[1];
    const Value units = layer.recurrence.shape()[1];
    const std::pair<std::optional<Tensor>, Shape> expected[] = {
        {x, {x.shape()[0], batch, x.shape()[2]}},
        {layer.weights, {units * gates, x.shape()[2]}},
        {layer.recurrence, {units * gates, units}},
        {layer.input_bias, {units * gates}},
        {layer.recurrence_bias, {units * gates}},
        {layer.first_hidden, {batch, units}},
        {layer.first_cell, {batch, units}},
        {layer.lengths, {batch}},
        {layer.peepholes, {units * 3}}};
    for (const auto& [tensor, shape] : expected) {
      if (!tensor) continue;
      TENON_TRY(tensor->status());
      if (!absl::c_equal(tensor->shape(), shape, IsSame))
        return Refusal(Described(*tensor), ", but must be ",
                       Describe(*Placeholder(shape, tensor->dtype(), "").producer()));
    }
    return Steps(x, layer, name);
  }

  Tensor NewState(std::string_view role) const {
    return Placeholder({count_ + 1, batch_, units_}, type_, Named(role));
  }

  Tensor Stage(Formula formula, std::string_view role) const {
    return Compute(
        {count_ + 1, batch_, units_},
        [&](const Value& t, const Value& b, const Value& unit) { return formula(t, b, unit); },
        Named(role));
  }

  // The next value of a state, which stays as it is past the end of its sequence.
  Tensor Update(const Tensor& state, Formula formula, std::string_view role) const {
    return Stage(
        [&](const Value& t, const Value& b, const Value& unit) {
          return layer_.lengths
                     ? te::Select(t <= LengthOf(b), formula(t, b, unit), state(t - 1, b, unit))
                     : formula(t, b, unit);
        },
        role);
  }

  // `operand` times the rows of the recurrence that belong to `count` gates from `first` on.
  Tensor Recur(Formula operand, int first, int count, std::string_view role) const {
    const Axis k = ReduceAxis(units_);
    return Compute(
        {count_ + 1, batch_, units_ * count},
        [&](const Value& t, const Value& b, const Value& row) {
          return te::Sum(operand(t, b, k) * Wide(layer_.recurrence(units_ * first + row, k)), k);
        },
        Named(role));
  }

  Value RowOf(int gate, const Value& unit) const { return units_ * gate + unit; }

  Value FromInput(const Value& t, const Value& b, const Value& row) const {
    return Biased(projected_(t - 1, b, row), layer_.input_bias, row);
  }

  Value WithRecurrenceBias(const Value& product, const Value& row) const {
    return Biased(product, layer_.recurrence_bias, row);
  }

  // The sum of both products and both biases, where `products` is of all the gates up to this one.
  Value Gate(const Tensor& products, int gate, const Value& t, const Value& b,
             const Value& unit) const {
    const Value row = RowOf(gate, unit);
    return FromInput(t, b, row) + WithRecurrenceBias(products(t, b, row), row);
  }

  RecurrentResult Run(const Tensors& updates, const Tensors& states) const {
    Tensors firsts;
    for (size_t n = 0; n < states.size(); ++n) {
      const std::optional<Tensor>& given = n == 0 ? layer_.first_hidden : layer_.first_cell;
      firsts.push_back(Compute(
          {1, batch_, units_},
          [&](const Indices& i) { return given ? Wide((*given)(i[1], i[2])) : te::Cast(type_, 0); },
          Named("first")));
    }
    const Items<Tensor> all = ScanTogether(firsts, updates, states, Named("states"));
    const auto last = [&](const Tensor& state, std::string_view role) {
      return Compute(
          {batch_, units_},
          [&](const Value& b, const Value& unit) {
            return te::Cast(x_.dtype(), state(count_, b, unit));
          },
          Named(role));
    };
    const Tensor hidden = Compute(
        {count_, batch_, units_},
        [&](const Value& t, const Value& b, const Value& unit) {
          const Value value = te::Cast(x_.dtype(), all[0](InOrderOfSteps(t, b) + 1, b, unit));
          return layer_.lengths ? te::Select(t < LengthOf(b), value, 0) : value;
        },
        name_);
    return {hidden, last(all[0], "last"), last(all.back(), "last_cell")};
  }

 private:
  Steps(const Tensor& x, const RecurrentLayer& layer, std::string name)
      : x_(x),
        layer_(layer),
        name_(std::move(name)),
        count_(x.shape()[0]),
        batch_(x.shape()[1]),
        units_(layer.recurrence.shape()[1]),
        type_(AccumulatorType(x.dtype())) {
    const Tensor ordered =
        layer.is_reversed
            ? Compute(
                  x.shape(),
                  [&](const Indices& i) { return x(With(i, 0, InOrderOfSteps(i[0], i[1]))); },
                  Named("reversed"))
            : x;
    // The inputs do not depend on the state, so one large product serves all the steps.
    projected_ = Dense(ordered, layer.weights, type_, Named("inputs"));
  }

  static Value Biased(const Value& value, const std::optional<Tensor>& bias, const Value& row) {
    return bias ? value + Wide((*bias)(row)) : value;
  }

  std::string Named(std::string_view role) const { return absl::StrCat(name_, "_", role); }

  Value LengthOf(const Value& b) const {
    return layer_.lengths ? AsIndex((*layer_.lengths)(b), "a length") : count_;
  }

  // The step at which a position is read, and also the reverse.
  Value InOrderOfSteps(const Value& t, const Value& b) const {
    if (!layer_.is_reversed) return t;
    return layer_.lengths ? te::Max(te::Min(LengthOf(b) - 1 - t, count_ - 1), 0) : count_ - 1 - t;
  }

  Tensor x_;
  RecurrentLayer layer_;
  std::string name_;
  Value count_;
  Value batch_;
  Value units_;
  DataType type_;
  Tensor projected_;
};

RecurrentResult Layer(
    const Tensor& x, const RecurrentLayer& layer, int gates, const std::string& name,
    absl::FunctionRef<RecurrentResult(const Steps&, const Tensor& hidden)> define) {
  const absl::StatusOr<Steps> steps = Steps::Of(x, layer, gates, name);
  if (steps.ok()) return define(*steps, steps->NewState("hidden"));
  const Tensor mistake = MistakeIn(name, steps.status());
  return {mistake, mistake, mistake};
}

auto Earlier(const Tensor& state) {
  return
      [state](const Value& t, const Value& b, const Value& unit) { return state(t - 1, b, unit); };
}

}  // namespace

RecurrentResult Rnn(const Tensor& x, const RecurrentLayer& layer, const std::string& name) {
  return Layer(x, layer, 1, name, [&](const Steps& steps, const Tensor& hidden) {
    const Tensor products = steps.Recur(Earlier(hidden), 0, 1, "products");
    return steps.Run(
        steps.Update(
            hidden,
            [&](const auto&... i) { return layer.candidate(steps.Gate(products, 0, i...)); },
            "next"),
        hidden);
  });
}

RecurrentResult Gru(const Tensor& x, const RecurrentLayer& layer, const std::string& name) {
  return Layer(x, layer, 3, name, [&](const Steps& steps, const Tensor& hidden) {
    const bool is_after = layer.resets_after_product;
    const Tensor products = steps.Recur(Earlier(hidden), 0, is_after ? 3 : 2, "products");
    const auto reset = [&](const auto&... i) { return layer.gate(steps.Gate(products, 1, i...)); };
    const Tensor kept =
        steps.Stage([&](const auto&... i) { return reset(i...) * Earlier(hidden)(i...); }, "kept");
    const Tensor of_kept =
        steps.Recur([&](const auto&... i) { return kept(i...); }, 2, 1, "kept_products");
    const auto next = [&](const Value& t, const Value& b, const Value& unit) {
      const Value row = steps.RowOf(2, unit);
      const Value recurrent =
          is_after ? reset(t, b, unit) * steps.WithRecurrenceBias(products(t, b, row), row)
                   : steps.WithRecurrenceBias(of_kept(t, b, unit), row);
      const Value update = layer.gate(steps.Gate(products, 0, t, b, unit));
      return (1 - update) * layer.candidate(steps.FromInput(t, b, row) + recurrent) +
             update * hidden(t - 1, b, unit);
    };
    return steps.Run(steps.Update(hidden, next, "next"), hidden);
  });
}

RecurrentResult Lstm(const Tensor& x, const RecurrentLayer& layer, const std::string& name) {
  return Layer(x, layer, 4, name, [&](const Steps& steps, const Tensor& hidden) {
    const Tensor cell = steps.NewState("cell");
    const Tensor products = steps.Recur(Earlier(hidden), 0, 4, "products");
    const auto gate = [&](int number, const Value& peeped, const Value& t, const Value& b,
                          const Value& unit) {
      const Value sum = steps.Gate(products, number, t, b, unit);
      return layer.gate(layer.peepholes
                            ? sum + Wide((*layer.peepholes)(steps.RowOf(number, unit))) * peeped
                            : sum);
    };
    const Tensor next_cell = steps.Update(
        cell,
        [&](const auto&... i) {
          const Value old = Earlier(cell)(i...);
          const Value input = gate(0, old, i...);
          return (layer.forgets_what_enters ? 1 - input : gate(2, old, i...)) * old +
                 input * layer.candidate(steps.Gate(products, 3, i...));
        },
        "next_cell");
    const Tensor next = steps.Update(
        hidden,
        [&](const auto&... i) {
          return gate(1, next_cell(i...), i...) * layer.output(next_cell(i...));
        },
        "next");
    return steps.Run({next, next_cell}, {hidden, cell});
  });
}

}  // namespace tenon::te::ops
