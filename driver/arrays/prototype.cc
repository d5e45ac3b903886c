#include "tenon/driver/arrays/prototype.h"

#include <algorithm>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <variant>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "dlpack/dlpack.h"
#include "tenon/driver/call.h"
#include "tenon/driver/size_values.h"
#include "tenon/ir/expr.h"
#include "tenon/ir/rewrite.h"
#include "tenon/ir/script/printer.h"
#include "tenon/ir/semantics/entry_checks.h"
#include "tenon/ir/semantics/index_arithmetic.h"
#include "tenon/ir/span.h"
#include "tenon/support/diagnostic.h"
#include "tenon/support/lists.h"
#include "tenon/support/try.h"

namespace tenon {
namespace {

template <class Items>
std::string AsTuple(const Items& items) {
  return absl::StrCat("(", absl::StrJoin(items, ", "), items.size() == 1 ? ",)" : ")");
}

absl::Status Mismatch(const Buffer& buffer, std::string_view what, std::string_view wanted,
                      std::string_view actual, std::string_view hint = "") {
  return ErrorAt(Diagnostic::kFailedCall, buffer->span,
                 absl::StrCat("argument '", buffer->name, "' must have ", what, " ", wanted,
                              ", but has ", what, " ", actual),
                 hint);
}

absl::Status CheckShape(const Buffer& buffer, std::span<const int64_t> shape,
                        const SizeValues& sizes) {
  bool fits = shape.size() == buffer->shape.size();
  for (size_t d = 0; fits && d < shape.size(); ++d)
    fits = sizes.ValueOf(buffer->shape[d]).value_or(shape[d]) == shape[d];
  if (fits) return absl::OkStatus();
  const auto wanted = Map(buffer->shape, [&](const Expr& extent) {
    const std::optional<int64_t> value = sizes.ValueOf(extent);
    return value ? absl::StrCat(*value) : ToScript(extent);
  });
  return Mismatch(buffer, "shape", AsTuple(wanted), AsTuple(shape));
}

// Earlier arguments decide the sizes, so that the error is about the first that disagrees.
absl::StatusOr<SizeValues> SizesOf(const PrimFunc& func, std::span<const Argument> arguments) {
  SizeValues sizes;
  std::vector<SizeValues::Given> tensors;
  for (size_t i = 0; i < arguments.size(); ++i) {
    const Param& param = func.params[i];
    if (!param.buffer) {
      sizes.Set(param.var, std::get<Scalar>(arguments[i]));
      continue;
    }
    const DLTensor& tensor = *std::get<DLTensor*>(arguments[i]);
    const std::string wanted = NameOfType(param.buffer->dtype.ToDLPack());
    if (wanted != NameOfType(tensor.dtype))
      return Mismatch(param.buffer, "dtype", wanted, NameOfType(tensor.dtype),
                      absl::StrCat("convert it to ", wanted));
    tensors.push_back({param.buffer, {tensor.shape, static_cast<size_t>(tensor.ndim)}});
  }
  sizes.Solve(tensors);
  for (const auto& [buffer, shape] : tensors) TENON_TRY(CheckShape(buffer, shape, sizes));
  return sizes;
}

}  // namespace

Prototype Prototype::Of(const PrimFunc& func) {
  Prototype prototype{
      WidenIndexArithmetic(
          {.name = func.name, .params = func.params, .sizes = func.sizes, .body = Seq({})}),
      std::vector<bool>(func.params.size())};
  for (Param& param : prototype.func.params) {
    // A tensor expression's result keeps all that it is made from alive, weights too.
    if (param.buffer) param.buffer = Edit(param.buffer, [](BufferNode& copy) { copy.origin = {}; });
  }
  for (const size_t output : OutputsOf(func)) prototype.is_written[output] = true;
  return prototype;
}

absl::Status Prototype::Check(std::span<const Argument> arguments) const {
  return SizesOf(func, arguments).status();
}

absl::StatusOr<std::vector<std::vector<int64_t>>> Prototype::ShapesAfter(
    std::span<const Argument> arguments) const {
  const SizeValues sizes = TENON_TRY(SizesOf(func, arguments));
  std::vector<std::vector<int64_t>> shapes;
  for (const Param& param : std::span(func.params).subspan(arguments.size())) {
    std::vector<int64_t>& shape = shapes.emplace_back();
    for (const Expr& extent : param.buffer->shape) {
      const std::optional<int64_t> value = sizes.ValueOf(extent);
      if (!value)
        return ErrorAt(param.buffer->span,
                       absl::StrCat("no input decides the shape of '", param.name(), "'"));
      // The function's own checks say best why an input is too small.
      shape.push_back(std::max<int64_t>(*value, 0));
    }
  }
  return shapes;
}

}  // namespace tenon
