#include "tenon/driver/cli/values.h"

#include <cstdint>
#include <optional>

#include "absl/algorithm/container.h"
#include "absl/status/status.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "tenon/driver/cli/options.h"
#include "tenon/driver/data/npy.h"
#include "tenon/driver/data/tensor.h"
#include "tenon/ir/data_type.h"
#include "tenon/ir/expr.h"
#include "tenon/ir/scalar.h"
#include "tenon/ir/span.h"
#include "tenon/support/files.h"
#include "tenon/support/try.h"

namespace tenon::cli {
namespace {

std::optional<Scalar> ParseScalar(DataType type, std::string_view text) {
  if (bool flag = false; type.is_bool() && absl::SimpleAtob(text, &flag))
    return Scalar::FromBool(flag);
  if (double real = 0; type.is_float() && absl::SimpleAtod(text, &real))
    return Scalar::FromDouble(type, real);
  if (int64_t whole = 0; type.is_signed() && absl::SimpleAtoi(text, &whole) &&
                         Scalar::FromInt(type, whole).ToInt() == whole) {
    return Scalar::FromInt(type, whole);
  }
  if (uint64_t whole = 0; type.kind == TypeKind::kUInt && absl::SimpleAtoi(text, &whole) &&
                          Scalar::FromBits(type, whole).bits() == whole) {
    return Scalar::FromBits(type, whole);
  }
  return std::nullopt;
}

}  // namespace

absl::StatusOr<CallData::Item> ReadValue(const Param& param, const std::string& text) {
  const bool is_scalar = !param.buffer || param.buffer->shape.empty();
  const DataType type = param.buffer ? param.buffer->dtype : param.var.type();
  const std::optional<Scalar> scalar =
      is_scalar && !type.is_vector() ? ParseScalar(type, text) : std::nullopt;
  if (scalar && !param.buffer) return *scalar;
  if (scalar) {
    Tensor tensor = TENON_TRY(Tensor::Zeros(type, {}));
    tensor.Set(0, *scalar);
    return tensor;
  }
  absl::Status mismatch = ErrorAt(
      param.var.span(),
      absl::StrCat("'", text, "' is not a value for '", param.name(), "', of type ", type.name()));
  if (!param.buffer && !text.ends_with(".npy")) return mismatch;
  Tensor tensor = TENON_TRY(ParseNpy(TENON_TRY(ReadFile(text, kMaxSize)), text));
  if (param.buffer) return tensor;
  if (tensor.dtype() != type || tensor.size() != 1) return mismatch;
  return tensor.Get(0);
}

absl::StatusOr<size_t> FindByName(const std::vector<Param>& params, std::string_view flag,
                                  const std::string& name) {
  auto found = absl::c_find_if(params, [&](const Param& p) { return p.name() == name; });
  if (found == params.end())
    found = absl::c_find_if(params, [&](const Param& p) { return p.var.name() == name; });
  if (found != params.end()) return found - params.begin();
  const auto print = [](std::string* out, const Param& param) { out->append(param.name()); };
  return UsageError(absl::StrCat(flag, ": there is no argument '", name, "'"),
                    absl::StrCat("choose from: ", absl::StrJoin(params, ", ", print)));
}

}  // namespace tenon::cli
