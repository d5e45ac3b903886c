#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string_view>
#include <variant>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "tenon/graph/graph.h"
#include "tenon/graph/onnx/operator.h"
#include "tenon/graph/onnx/operators/operators.h"
#include "tenon/graph/types.h"
#include "tenon/ir/build.h"
#include "tenon/ir/data_type.h"
#include "tenon/ir/expr.h"
#include "tenon/ir/span.h"
#include "tenon/support/diagnostic.h"
#include "tenon/support/lists.h"
#include "tenon/te/compute.h"
#include "tenon/te/ops/dimensions.h"
#include "tenon/te/tensor.h"
#include "tenon/te/value.h"

namespace tenon::graph {
namespace {

// A graph of stages has no branches or loops, so these are unrolled. Iterations that are alike
// still share their kernels.

namespace ops = te::ops;
using te::Indices;
using te::Shape;
using te::Tensor;
using te::Tensors;
using te::Value;

constexpr int64_t kMaxIterations = 4096;

const Graph& BodyOf(const Operator& op, std::string_view attribute) {
  return **op.node.Find<std::shared_ptr<const Graph>>(attribute);
}

// Null if it depends on data.
absl::StatusOr<std::optional<bool>> TruthOf(const Operator& op, const Tensor& condition) {
  if (condition.dtype() != kBool || !IsInt(ops::CountOf(condition.shape()).expr(), 1))
    return Refusal(ops::Described(condition), ", but a condition is one bool");
  const std::optional<std::vector<Expr>> known =
      op.known.ElementsOf(condition, /*may_use_inputs=*/true);
  return known && AsInt(known->front()) ? std::optional(IsTrue(known->front())) : std::nullopt;
}

// Both sides are computed.
absl::StatusOr<Tensor> Either(const Operator& op, const Tensor& condition, const Tensor& if_true,
                              const Tensor& if_false) {
  if (if_true.dtype() != if_false.dtype() ||
      !absl::c_equal(if_true.shape(), if_false.shape(),
                     [&](const Value& a, const Value& b) { return op.sizes.AreSame(a, b); }))
    return Refusal("data would decide its result's shape or type: ", ops::Described(if_true),
                   " and ", ops::Described(if_false));
  return te::Compute(
      if_true.shape(),
      [&](const Indices& i) {
        return te::Select(condition(Indices(condition.rank(), 0)), if_true(i), if_false(i));
      },
      op.name);
}

Outputs If(const Operator& op) {
  if (const std::optional<bool> truth = TENON_TRY(TruthOf(op, op[0])))
    return op.run_graph(BodyOf(op, *truth ? "then_branch" : "else_branch"), {});
  Tensors outputs = TENON_TRY(op.run_graph(BodyOf(op, "then_branch"), {}));
  const Tensors others = TENON_TRY(op.run_graph(BodyOf(op, "else_branch"), {}));
  if (outputs.size() != others.size())
    return Refusal("its branches differ in their number of outputs");
  for (size_t n = 0; n < outputs.size(); ++n)
    outputs[n] = TENON_TRY(Either(op, op[0], outputs[n], others[n]));
  return outputs;
}

// The values that the iterations gave for one output, along a new dimension.
absl::StatusOr<Tensor> Stacked(const Operator& op, const Tensors& steps, int64_t axis,
                               const Port& declared) {
  if (steps.empty()) {
    Shape shape = {0};
    for (const Dimension& each : declared.shape.value_or(std::vector<Dimension>()))
      shape.emplace_back(std::holds_alternative<int64_t>(each) ? std::get<int64_t>(each) : 0);
    const DataType type = TENON_TRY(DataTypeOf(declared.type));
    return te::Compute(shape, [&](const Indices& /*i*/) { return te::Cast(type, 0); }, op.name);
  }
  const int d = TENON_TRY(Operator::Dimension(axis, steps[0].rank() + 1));
  Shape shape = steps[0].shape();
  const Shape each = shape;
  shape.insert(shape.begin() + d, 1);
  const auto widened = [&](const Tensor& step) -> absl::StatusOr<Tensor> {
    return op.Reshaped(TENON_TRY(op.Fitted(step, each)), shape, "step");
  };
  return op.Concatenated(TENON_TRY(TryMap(steps, widened)), d);
}

Outputs Loop(const Operator& op) {
  const Graph& body = BodyOf(op, "body");
  const Tensors all = op.AllInputs();
  Tensors carried(std::vector(all.begin() + std::min<size_t>(2, all.size()), all.end()));
  if (body.outputs.size() < 1 + carried.size()) return Refusal("its body gives too few outputs");
  std::vector<Tensors> scanned(body.outputs.size() - 1 - carried.size());
  const std::vector<int64_t> limit =
      op.Has(0) ? TENON_TRY(op.Numbers(0)) : std::vector<int64_t>{INT64_MAX};
  if (limit.size() != 1) return Refusal("its trip count must be one number");

  Tensor goes_on =
      op.Has(1) ? op[1] : te::Compute({}, [] { return Value(true); }, op.Name("condition"));
  for (int64_t n = 0; n < limit[0]; ++n) {
    const std::optional<bool> truth = TENON_TRY(TruthOf(op, goes_on));
    if (truth == false) break;
    if (n >= kMaxIterations || (!truth && (limit[0] > kMaxIterations || !scanned.empty())))
      return Refusal("Tenon unrolls a loop, so it must end within ", kMaxIterations,
                     " iterations, and data must not decide the length of its outputs");
    const Tensor counter = TENON_TRY(TensorOf(ArrayOf(std::vector{n}, {}), op.Name("iteration")));
    const Tensors results =
        TENON_TRY(op.run_graph(body, Joined<Tensor>({counter, goes_on}, carried)));
    for (size_t k = 0; k < scanned.size(); ++k)
      scanned[k].push_back(results[1 + carried.size() + k]);
    // Once data has ended the loop, the later iterations change nothing.
    for (size_t k = 0; k < carried.size(); ++k)
      carried[k] =
          truth ? results[1 + k] : TENON_TRY(Either(op, goes_on, results[1 + k], carried[k]));
    if (op.Has(1))
      goes_on = truth ? results[0]
                      : TENON_TRY(op.Map(
                            {goes_on, results[0]}, [](const te::Values& v) { return v[0] && v[1]; },
                            "condition"));
  }
  Tensors outputs = carried;
  for (const Tensors& steps : scanned)
    outputs.push_back(TENON_TRY(Stacked(op, steps, 0, body.outputs[1 + outputs.size()])));
  return outputs;
}

Tensor SliceAt(const Operator& op, const Tensor& x, int d, int64_t index) {
  Shape shape = x.shape();
  shape.erase(shape.begin() + d);
  return te::Compute(
      shape,
      [&](const Indices& i) {
        return x(Joined<Value>(Joined<Value>({i.begin(), i.begin() + d}, {index}),
                               {i.begin() + d, i.end()}));
      },
      op.Name("slice"));
}

absl::StatusOr<int64_t> FixedLengthOf(const Tensor& x, int d) {
  const std::optional<int64_t> length = AsInt(x.shape()[d].expr());
  if (length && *length <= kMaxIterations) return *length;
  return ErrorAt({},
                 absl::StrCat("Tenon unrolls a scan, so its length must be fixed and at most ",
                              kMaxIterations),
                 "fix a named dimension with -DNAME=VALUE");
}

Outputs ScanOver(const Operator& op, const Tensors& inputs) {
  const Graph& body = BodyOf(op, "body");
  const int64_t count = op.Int("num_scan_inputs");
  if (count < 1 || count > std::ssize(inputs) || body.outputs.size() < inputs.size() - count)
    return Refusal("its inputs do not fit its body and its num_scan_inputs");
  Tensors states(std::vector(inputs.begin(), inputs.end() - count));
  const std::span<const Tensor> sequences = std::span(inputs).last(count);
  const auto item = [&](std::string_view attribute, size_t n) {
    return n < op.Ints(attribute).size() ? op.Ints(attribute)[n] : 0;
  };
  std::vector<int> axes;
  for (const Tensor& each : sequences)
    axes.push_back(
        TENON_TRY(Operator::Dimension(item("scan_input_axes", axes.size()), each.rank())));
  const int64_t length = TENON_TRY(FixedLengthOf(sequences[0], axes[0]));
  for (int64_t k = 0; k < count; ++k)
    TENON_TRY(op.sizes.RequireSame(sequences[k].shape()[axes[k]], length, Describe(op.node)));

  std::vector<Tensors> scanned(body.outputs.size() - states.size());
  for (int64_t n = 0; n < length; ++n) {
    Tensors given = states;
    for (int64_t k = 0; k < count; ++k)
      given.push_back(SliceAt(
          op, sequences[k], axes[k],
          item(op.node.opset < 9 ? "directions" : "scan_input_directions", k) != 0 ? length - 1 - n
                                                                                   : n));
    const Tensors results = TENON_TRY(op.run_graph(body, given));
    std::copy_n(results.begin(), states.size(), states.begin());
    for (size_t k = 0; k < scanned.size(); ++k) scanned[k].push_back(results[states.size() + k]);
  }
  Tensors outputs = states;
  for (size_t k = 0; k < scanned.size(); ++k) {
    if (item("scan_output_directions", k) != 0) absl::c_reverse(scanned[k]);
    outputs.push_back(TENON_TRY(
        Stacked(op, scanned[k], item("scan_output_axes", k), body.outputs[outputs.size()])));
  }
  return outputs;
}

// In opset 8 the first input has the sequences' lengths, and each of the others a batch.
Outputs Scan(const Operator& op) {
  const Tensors all = op.AllInputs();
  if (op.node.opset >= 9) return ScanOver(op, all);
  if (op.Has(0)) return Refusal("Tenon does not take its sequence_lens");
  const int64_t batch = TENON_TRY(FixedLengthOf(op[1], 0));
  std::vector<Tensors> results(BodyOf(op, "body").outputs.size());
  for (int64_t b = 0; b < batch; ++b) {
    Tensors inputs;
    for (const Tensor& each : std::span(all).subspan(1)) {
      if (!IsInt(each.shape()[0].expr(), batch)) return Refusal("its inputs differ in their batch");
      inputs.push_back(SliceAt(op, each, 0, b));
    }
    const Tensors outputs = TENON_TRY(ScanOver(op, inputs));
    for (size_t k = 0; k < results.size(); ++k) results[k].push_back(outputs[k]);
  }
  return Tensors(
      TENON_TRY(TryMap(results, [&](const Tensors& each) { return Stacked(op, each, 0, {}); })));
}

constexpr Definition kOperators[] = {{"If", If}, {"Loop", Loop}, {"Scan", Scan}};

}  // namespace

std::span<const Definition> ControlOperators() { return kOperators; }

}  // namespace tenon::graph
