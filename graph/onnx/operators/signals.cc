#include <cstdint>
#include <span>
#include <vector>

#include "absl/status/statusor.h"
#include "tenon/graph/onnx/operator.h"
#include "tenon/graph/onnx/operators/operators.h"
#include "tenon/ir/build.h"
#include "tenon/ir/data_type.h"
#include "tenon/ir/expr.h"
#include "tenon/support/diagnostic.h"
#include "tenon/support/try.h"
#include "tenon/te/compute.h"
#include "tenon/te/ops/dimensions.h"
#include "tenon/te/ops/fourier.h"
#include "tenon/te/ops/shape.h"
#include "tenon/te/tensor.h"
#include "tenon/te/value.h"

namespace tenon::graph {
namespace {

namespace ops = te::ops;
using te::Indices;
using te::Tensor;
using te::Value;

// The matrix of a longer transform would take over half a gigabyte.
constexpr int64_t kMaxLength = 8192;

absl::StatusOr<Tensor> Transform(const Operator& op, const Tensor& x, int d, const Value& length,
                                 bool is_inverse, bool is_halved) {
  if (const int64_t fixed = AsInt(length.As(kInt64)).value_or(1); fixed < 1 || fixed > kMaxLength)
    return Refusal("its length must be from 1 to ", kMaxLength);
  return ops::Fourier(
      x, d, {length, is_halved ? op.sizes.Simplified(length / 2 + 1) : length, is_inverse},
      op.name);
}

Outputs Dft(const Operator& op) {
  const std::vector<int64_t> axis =
      op.Has(2) ? TENON_TRY(op.Numbers(2)) : std::vector{op.Int("axis", -2)};
  if (axis.size() != 1) return Refusal("it takes one axis");
  const int d = TENON_TRY(Operator::Dimension(axis[0], op[0].rank()));
  const bool is_inverse = op.Int("inverse") != 0;
  const bool is_halved = op.Int("onesided") != 0;
  const Value extent = op[0].shape()[d];
  const Value length = op.sizes.Simplified(op.Has(1)                 ? TENON_TRY(op.Formula(1))
                                           : is_inverse && is_halved ? 2 * (extent - 1)
                                                                     : extent);
  if (!is_inverse || !is_halved)
    return TENON_TRY(Transform(op, op[0], d, length, is_inverse, is_halved));

  // The half that is left out mirrors the other, and adds as much again to each real part.
  const Tensor doubled = te::Compute(
      ops::With(op[0].shape(), d, op.sizes.Simplified(te::Min(extent, length / 2 + 1))),
      [&](const Indices& i) {
        return te::Select(i[d] == 0 || 2 * i[d] == length, op[0](i), 2 * op[0](i));
      },
      op.Name("doubled"));
  return ops::Slice(TENON_TRY(Transform(op, doubled, d, length, true, false)), -1, 0, 1, 1,
                    op.Name("real"));
}

Outputs Stft(const Operator& op) {
  const Tensor x = op[0];
  if (x.rank() != 3 || !(op.Has(2) || op.Has(3)))
    return Refusal("it needs a signal of three dimensions, and a window or a frame's length");
  const std::vector<int64_t> step = TENON_TRY(op.Numbers(1));
  if (step.size() != 1 || step[0] < 1 || step[0] > kMaxSize)
    return Refusal("its step must be one positive number");
  const Value length = op.sizes.Simplified(op.Has(3) ? TENON_TRY(op.Formula(3)) : op[2].shape()[0]);
  const Tensor window = op.Has(2) ? TENON_TRY(op.Fitted(op[2], {length})) : x;
  const Value count = op.sizes.Simplified(te::Max((x.shape()[1] - length) / step[0] + 1, 0));
  const Tensor frames = te::Compute(
      {x.shape()[0], count, length, x.shape()[2]},
      [&](const Indices& i) {
        const Value sample = x(i[0], i[1] * step[0] + i[2], i[3]);
        return op.Has(2) ? sample * window(i[2]) : sample;
      },
      op.Name("frames"));
  return TENON_TRY(Transform(op, frames, 2, length, false, op.Int("onesided") != 0));
}

constexpr Definition kOperators[] = {{"DFT", Dft}, {"STFT", Stft}};

}  // namespace

std::span<const Definition> SignalOperators() { return kOperators; }

}  // namespace tenon::graph
