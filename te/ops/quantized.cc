#include "tenon/te/ops/quantized.h"

#include <string_view>
#include <variant>

#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "tenon/ir/build.h"
#include "tenon/ir/semantics/sums.h"
#include "tenon/support/diagnostic.h"
#include "tenon/te/ops/dimensions.h"
#include "tenon/te/ops/linear.h"
#include "tenon/te/ops/reduce.h"
#include "tenon/te/value.h"

namespace tenon::te::ops {
namespace {

bool IsZero(const Operand& operand) {
  const auto* value = std::get_if<Value>(&operand);
  return value != nullptr && IsInt(value->expr(), 0);
}

}  // namespace

Tensor Quantize(const Tensor& x, const Operand& scale, const Operand& zero, DataType dtype,
                const std::string& name) {
  return OfOperands(
      {x, scale, zero},
      [&](const Values& v) {
        const Value steps = te::Round(v[0].dtype().is_float()
                                          ? v[0] / v[1]
                                          : te::Cast(kFloat32, v[0]) / te::Cast(kFloat32, v[1]));
        // A cast from a float saturates.
        return te::Cast(dtype, Wide(steps) + te::Cast(kFloat32, v[2]));
      },
      name);
}

Tensor Dequantize(const Tensor& q, const Operand& scale, const Operand& zero, DataType dtype,
                  const std::string& name) {
  return OfOperands(
      {q, scale, zero},
      [&](const Values& v) {
        const DataType wide = AccumulatorType(dtype);
        return te::Cast(dtype, te::Cast(wide, te::Cast(kInt32, v[0]) - te::Cast(kInt32, v[2])) *
                                   te::Cast(wide, v[1]));
      },
      name);
}

Tensor QuantizedMatmul(const Tensor& a, const Operand& a_zero, const Tensor& b,
                       const Operand& b_zero, const std::string& name) {
  return Define(name, {a, b}, [&]() -> absl::StatusOr<Tensor> {
    if (a.rank() < 2 || b.rank() < 2)
      return Refusal(Described(a), " and ", Described(b), ", but both must be at least matrices");
    if (IsZero(a_zero) && IsZero(b_zero)) return Matmul(a, b, kInt32, name);
    const auto sums = [&](const Tensor& x, int dimension, const Operand& other_zero,
                          std::string_view role) -> Operand {
      if (IsZero(other_zero)) return 0;
      return ops::Sum(ops::Cast(kInt32, x, absl::StrCat(name, "_wide_", role)), dimension,
                      Reduced::kKept, absl::StrCat(name, "_", role));
    };
    // The sum of (a - x) (b - y) is that of a b, less y times that of a, less x times that of b -
    // y.
    return OfOperands(
        {Matmul(a, b, kInt32, name + "_products"), a_zero, b_zero, sums(a, -1, b_zero, "rows"),
         sums(b, -2, a_zero, "columns")},
        [&](const Values& v) {
          const Value x = te::Cast(kInt32, v[1]);
          const Value y = te::Cast(kInt32, v[2]);
          return v[0] - y * v[3] - x * (v[4] - y * te::Cast(kInt32, a.shape().back()));
        },
        name);
  });
}

}  // namespace tenon::te::ops
