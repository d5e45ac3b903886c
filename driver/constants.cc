#include "tenon/driver/constants.h"

#include <algorithm>
#include <bit>
#include <cstdint>
#include <string_view>
#include <vector>

#include "tenon/driver/data/resident_tensor.h"
#include "tenon/driver/generate.h"
#include "tenon/ir/expr.h"
#include "tenon/ir/span.h"
#include "tenon/support/try.h"
#include "tenon/transforms/program/bind_constants.h"

namespace tenon {

absl::StatusOr<PrimFunc> WithConstants(const PrimFunc& func, const Constants& constants,
                                       const std::shared_ptr<const void>& owner) {
  std::vector<ConstantArgument> arguments;
  for (const auto& [name, tensor] : constants) {
    std::string_view bytes = TENON_TRY(BytesOf(tensor, name));
    const bool is_aligned =
        std::bit_cast<uintptr_t>(bytes.data()) % std::max(tensor->dtype.bits / 8, 1) == 0;
    const int64_t* strides = tensor->strides;
    arguments.push_back({name,
                         {tensor->shape, tensor->shape + tensor->ndim},
                         {strides, strides + (strides != nullptr ? tensor->ndim : 0)},
                         tensor->dtype,
                         is_aligned ? Table(owner, bytes) : Table(std::string(bytes))});
  }
  return BindConstants(func, arguments);
}

absl::StatusOr<Kernel> CompileWithConstants(const PrimFunc& func, const Constants& constants,
                                            const LowerOptions& options, TenonContext* context,
                                            CompileLog* log) {
  CompileLog unread;
  if (log == nullptr) log = &unread;
  TENON_TRY(CheckLoadable(func, options));
  if (options.gpu && (context == nullptr || context->stream == nullptr))
    return ErrorAt({}, "constants for Vulkan need a context with a stream");
  return LoadProgram(
      TENON_TRY(LowerFully(TENON_TRY(WithConstants(func, constants)), options, *log)), options,
      context, *log);
}

}  // namespace tenon
