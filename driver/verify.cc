#include "tenon/driver/verify.h"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <string>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "tenon/ir/data_type.h"
#include "tenon/ir/scalar.h"
#include "tenon/ir/span.h"
#include "tenon/support/diagnostic.h"
#include "tenon/support/try.h"

namespace tenon {
namespace {

bool Agree(const Scalar& actual, const Scalar& expected, double tolerance) {
  const double x = actual.ToDouble();
  const double y = expected.ToDouble();
  if (std::isnan(x)) return std::isnan(y);
  return actual == expected || std::isinf(tolerance) ||
         (actual.type().is_float() && std::fabs(x - y) <= tolerance);
}

}  // namespace

absl::StatusOr<Reference> Reference::Run(const PrimFunc& func, const CallData& call,
                                         FloatRules rules) {
  Reference reference;
  reference.params_ = func.params;
  reference.expected_ = TENON_TRY(call.Copy());
  TENON_TRY(Interpret(func, reference.expected_.Arguments(), rules, &reference.tolerances_));
  return reference;
}

absl::Status Reference::Compare(const CallData& actual) const {
  Findings findings;
  for (size_t p = 0; p < params_.size(); ++p) {
    if (!params_[p].buffer) continue;
    const Tensor& expected = expected_.tensor(p);

    int64_t differences = 0;
    std::string first;
    for (int64_t i = 0; i < expected.size(); ++i) {
      const auto found = tolerances_[p].find(expected.ByteOffsetOf(i));
      const double tolerance = found == tolerances_[p].end() ? 0 : found->second;
      const Scalar value = actual.tensor(p).Get(i);
      if (Agree(value, expected.Get(i), tolerance) || ++differences > 1) continue;
      first = absl::StrCat(
          "[", absl::StrJoin(expected.IndicesOf(i), ", "), "] is ", value.ToString(), ", not ",
          expected.Get(i).ToString(),
          tolerance > 0 && std::isfinite(tolerance) ? absl::StrCat(" within ", tolerance) : "");
    }
    if (differences == 0) continue;
    findings.Add(
        {Diagnostic::kWrongResult,
         absl::StrCat(differences, " of ", expected.size(),
                      " elements differ from the interpreter's: ", params_[p].name(), first),
         "", LocationOf(params_[p].buffer->span)});
  }
  return findings.status();
}

bool Agree(const Tensor& actual, const Tensor& expected, bool is_exact) {
  const DataType type = expected.dtype().element();
  double largest = 0;
  for (int64_t i = 0; type.is_float() && !is_exact && i < expected.size(); ++i) {
    if (const double value = std::abs(expected.Get(i).ToDouble()); std::isfinite(value))
      largest = std::max(largest, value);
  }
  const double tolerance = largest * (type.bits == 16   ? 0x1p-5
                                      : type.bits == 32 ? 0x1p-12
                                                        : 0x1p-30);
  for (int64_t i = 0; i < expected.size(); ++i) {
    if (!Agree(actual.Get(i), expected.Get(i), tolerance)) return false;
  }
  return true;
}

}  // namespace tenon
