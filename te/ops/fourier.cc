#include "tenon/te/ops/fourier.h"

#include <cstdint>
#include <numbers>

#include "absl/status/statusor.h"
#include "tenon/ir/build.h"
#include "tenon/ir/data_type.h"
#include "tenon/ir/semantics/sums.h"
#include "tenon/support/diagnostic.h"
#include "tenon/support/try.h"
#include "tenon/te/axis.h"
#include "tenon/te/compute.h"
#include "tenon/te/ops/dimensions.h"

namespace tenon::te::ops {

Tensor Fourier(const Tensor& x, int dimension, const Spectrum& spectrum, const std::string& name) {
  return Define(name, {x}, [&]() -> absl::StatusOr<Tensor> {
    TENON_TRY(CheckFloats(x));
    const int d = TENON_TRY(DimensionOf(x, dimension));
    const int last = x.rank() - 1;
    const int64_t parts = AsInt(x.shape()[last].expr()).value_or(0);
    if (d == last || parts < 1 || parts > 2)
      return Refusal(Described(x), ", but must end in one more dimension, of 1 or 2");
    const Value length = te::Max(spectrum.length, 1);
    const Value steps = te::Min(x.shape()[d], spectrum.length);

    // The roots of unity are worked out once each, and in float64, since their errors add up.
    const Tensor roots = Compute(
        {length, 2},
        [&](const Value& turn, const Value& part) {
          const Value size = te::Cast(kFloat64, length);
          const Value angle = te::Cast(kFloat64, turn) * (2 * std::numbers::pi) / size;
          const Value root =
              te::Select(part == 0, te::Cos(angle), te::Sin(spectrum.is_inverse ? angle : -angle));
          return te::Cast(AccumulatorType(x.dtype()), spectrum.is_inverse ? root / size : root);
        },
        name + "_roots");
    // Each complex factor is the real matrix [[re, im], [-im, re]].
    const Tensor factors = Compute(
        {steps, parts, spectrum.count, 2},
        [&](const Indices& i) {
          const Value root = roots(i[0] * i[2] % length, (i[1] + i[3]) % 2);
          return te::Select(i[1] > i[3], -root, root);
        },
        name + "_factors");
    const Axis step = ReduceAxis(steps, "t");
    const Axis part = ReduceAxis(parts, "p");
    const auto term = [&](const Indices& i, DataType type) {
      return te::Cast(type, x(With(With(i, d, step), last, part))) *
             factors(step, part, i[d], i[last]);
    };
    return Accumulate(With(With(x.shape(), d, spectrum.count), last, 2), x.dtype(), {step, part},
                      term, name);
  });
}

}  // namespace tenon::te::ops
