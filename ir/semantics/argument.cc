#include "tenon/ir/semantics/argument.h"

#include <cstddef>

#include "absl/strings/str_cat.h"
#include "tenon/ir/span.h"

namespace tenon {

absl::Status CheckArguments(const std::vector<Param>& params, std::span<const Argument> arguments) {
  if (params.size() != arguments.size()) {
    return ErrorAt({}, absl::StrCat("the kernel takes ", params.size(), " argument(s), not ",
                                    arguments.size()));
  }
  for (size_t i = 0; i < params.size(); ++i) {
    const Param& param = params[i];
    const auto* scalar = std::get_if<Scalar>(&arguments[i]);
    if (param.buffer ? scalar == nullptr : scalar != nullptr && scalar->type() == param.var.type())
      continue;
    return ErrorAt(param.var.span(),
                   absl::StrCat("argument '", param.name(), "' must be a ",
                                param.buffer ? "tensor" : param.var.type().name()));
  }
  return absl::OkStatus();
}

}  // namespace tenon
