#include "tenon/driver/kernel.h"

#include <bit>
#include <cstdint>
#include <optional>
#include <utility>
#include <variant>

#include "absl/container/inlined_vector.h"
#include "tenon/driver/call.h"
#include "tenon/driver/data/resident_tensor.h"
#include "tenon/ir/scalar.h"
#include "tenon/support/try.h"

namespace tenon {

absl::Status Kernel::Run(std::span<const Argument> arguments, TenonContext* context) const {
  TENON_TRY(CheckArguments(params_, arguments));
  absl::InlinedVector<uint64_t, 16> values(arguments.size() + 1);
  absl::InlinedVector<void*, 16> addresses(values.size());
  for (size_t i = 0; i < arguments.size(); ++i) {
    const auto* scalar = std::get_if<Scalar>(&arguments[i]);
    values[i] = scalar != nullptr ? scalar->bits()
                                  : std::bit_cast<uint64_t>(std::get<DLTensor*>(arguments[i]));
  }
  values.back() = std::bit_cast<uint64_t>(constant_addresses_.data());
  for (size_t i = 0; i < values.size(); ++i) addresses[i] = &values[i];
  std::optional<TenonContext> own;
  if (context == nullptr) context = &own.emplace();
  const auto entry = reinterpret_cast<int32_t (*)(TenonContext*, void* const*)>(entry_.get());
  return entry(context, addresses.data()) == TENON_OK
             ? absl::OkStatus()
             : absl::FailedPreconditionError(context->error);
}

absl::Status Kernel::RunFromHost(std::span<const Argument> arguments, TenonContext* context) const {
  DeviceCall call = TENON_TRY(DeviceCall::Upload(params_, arguments, context));
  TENON_TRY(Run(call.arguments(), context));
  return call.Download(outputs_);
}

Kernel KernelAt(const PrimFunc& func, std::shared_ptr<void> entry,
                const std::vector<std::shared_ptr<const void>>& constants) {
  Kernel kernel;
  kernel.params_ = func.params;
  kernel.outputs_ = OutputsOf(func);
  kernel.constants_ = constants;
  for (const auto& constant : constants) kernel.constant_addresses_.push_back(constant.get());
  kernel.entry_ = std::move(entry);
  return kernel;
}

}  // namespace tenon
