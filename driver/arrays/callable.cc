#include "tenon/driver/arrays/callable.h"

#include <algorithm>
#include <cstddef>
#include <map>
#include <memory>
#include <utility>
#include <variant>

#include "absl/algorithm/container.h"
#include "absl/strings/str_cat.h"
#include "dlpack/dlpack.h"
#include "tenon/driver/arrays/strided.h"
#include "tenon/driver/data/resident_tensor.h"
#include "tenon/ir/span.h"
#include "tenon/support/diagnostic.h"
#include "tenon/support/try.h"

namespace tenon {
namespace {

// Past this many, copying costs a program less than compiling yet another one.
constexpr int kMaxVariants = 32;

// Null for a scalar, and for a tensor on a device.
DLTensor* OnHost(const Argument& argument) {
  DLTensor* const* tensor = std::get_if<DLTensor*>(&argument);
  return tensor != nullptr && (*tensor)->device.device_type == kDLCPU ? *tensor : nullptr;
}

bool IsPlain(const Argument& argument) {
  const DLTensor* array = OnHost(argument);
  return array == nullptr || (IsCompact(*array) && IsAligned(*array));
}

// Refuses a written array that shares memory. The entry would also refuse one that only lies among
// the elements of another, as two columns do, so that one is marked to be copied.
absl::Status SeparateOutputs(const Prototype& prototype, const std::map<size_t, StoredView>& views,
                             std::vector<bool>& is_copied) {
  for (const auto& [i, written] : views) {
    if (!prototype.is_written[i]) continue;
    const Buffer& buffer = prototype.func.params[i].buffer;
    const auto refuse = [&](std::string_view problem) {
      return ErrorAt(Diagnostic::kFailedCall, buffer->span,
                     absl::StrCat("argument '", buffer->name, "' is written, but ", problem),
                     "pass a copy");
    };
    if (written.MayRepeatElements()) return refuse("its elements overlap one another");
    for (const auto& [j, other] : views) {
      if (i == j || !written.SpanMeets(other)) continue;
      if (written.MayShareBytesWith(other))
        return refuse(absl::StrCat("overlaps '", prototype.func.params[j].name(), "'"));
      is_copied[i] = true;
    }
  }
  return absl::OkStatus();
}

}  // namespace

Callable::Callable(Prototype prototype, Kernel kernel, Source source)
    : prototype_(std::move(prototype)),
      kernel_(std::move(kernel)),
      source_(std::move(source)),
      is_free_in_layout_(source_.compile ? ArgumentsFreeInLayout(source_.func)
                                         : std::vector<bool>(prototype_.is_written.size())) {}

Callable::~Callable() {
  for (const Variant* variant = variants_; variant != nullptr;)
    delete std::exchange(variant, variant->next);
}

absl::Status Callable::Run(std::span<const Argument> arguments, TenonContext* context) const {
  absl::Status status = context->stream == nullptr && absl::c_all_of(arguments, IsPlain)
                            ? kernel_.Run(arguments, context)
                            : RunStrided(arguments, context);
  // The entry is quicker to find a wrong type or shape, and the prototype words it better.
  if (!status.ok()) TENON_TRY(prototype_.Check(arguments));
  return status;
}

absl::Status Callable::RunStrided(std::span<const Argument> arguments,
                                  TenonContext* context) const {
  std::map<size_t, StoredView> views;
  for (size_t i = 0; i < arguments.size(); ++i) {
    if (const DLTensor* array = OnHost(arguments[i])) views.emplace(i, *array);
  }
  std::vector<bool> is_copied(arguments.size());
  TENON_TRY(SeparateOutputs(prototype_, views, is_copied));

  ArgumentLayouts layouts;
  std::vector<Argument> stored(arguments.begin(), arguments.end());
  for (auto& [i, view] : views) {
    const DLTensor& array = *OnHost(arguments[i]);
    const Buffer& buffer = prototype_.func.params[i].buffer;
    if (array.ndim != buffer->shape.size()) return prototype_.Check(arguments);
    if (is_copied[i] || IsPlain(arguments[i])) continue;
    if (is_free_in_layout_[i] && IsAligned(array)) {
      layouts[i] = view.layout();
      stored[i] = view.get();
    } else {
      // A buffer that declares its strides takes the array as it is.
      is_copied[i] = buffer->strides.empty() || view.has_reversed_axis() || !IsAligned(array);
    }
  }
  if (const Kernel* variant = layouts.empty() ? nullptr : TENON_TRY(VariantFor(layouts))) {
    const auto keeps_order = [&](const auto& each) {
      return !views.at(each.first).has_reversed_axis() &&
             std::ranges::is_sorted(each.second.axes, {}, &ArgumentLayout::Axis::dimension);
    };
    absl::Status status = RunOnCopies(*variant, std::move(stored), is_copied, context);
    if (status.ok() || absl::c_all_of(layouts, keeps_order)) return status;
    return absl::FailedPreconditionError(absl::StrCat(
        status.message(), "\nnote: dimensions and indices are counted in the order of memory"));
  }
  TENON_TRY(prototype_.Check(arguments));
  for (const auto& [i, layout] : layouts) is_copied[i] = true;
  return RunOnCopies(kernel_, {arguments.begin(), arguments.end()}, is_copied, context);
}

absl::StatusOr<const Kernel*> Callable::VariantFor(const ArgumentLayouts& layouts) const {
  // A user's schedule may not fit the variant. The arrays are then copied.
  const auto kernel_of = [](const Variant& variant) -> absl::StatusOr<const Kernel*> {
    if (absl::IsInternal(variant.kernel.status())) return variant.kernel.status();
    return variant.kernel.ok() ? &*variant.kernel : nullptr;
  };
  int count = 0;
  for (const Variant* each = variants_; each != nullptr; each = each->next, ++count) {
    if (each->layouts == layouts) return kernel_of(*each);
  }
  if (count >= kMaxVariants) return nullptr;
  auto* added =
      new Variant{layouts, source_.compile(WithArgumentLayouts(source_.func, layouts)), variants_};
  while (!variants_.compare_exchange_weak(added->next, added)) {
  }
  return kernel_of(*added);
}

absl::Status Callable::RunOnCopies(const Kernel& kernel, std::vector<Argument> arguments,
                                   const std::vector<bool>& is_copied,
                                   TenonContext* context) const {
  struct Copies {
    const DLTensor* original;
    std::unique_ptr<ResidentTensor> compact;
    std::unique_ptr<ResidentTensor> on_device;
  };
  std::map<size_t, Copies> all_copies;
  for (size_t i = 0; i < arguments.size(); ++i) {
    DLTensor* array = OnHost(arguments[i]);
    if (array == nullptr || (!is_copied[i] && context->stream == nullptr)) continue;
    Copies& copies = all_copies[i] = {array};
    if (is_copied[i]) array = (copies.compact = TENON_TRY(CompactCopyOf(*array)))->get();
    if (context->stream != nullptr) {
      copies.on_device =
          TENON_TRY(ResidentTensor::CopyOf(array, prototype_.func.params[i].name(), context));
      array = copies.on_device->get();
    }
    arguments[i] = array;
  }
  TENON_TRY(kernel.Run(arguments, context));
  for (const auto& [i, copies] : all_copies) {
    if (!prototype_.is_written[i]) continue;
    if (copies.on_device)
      TENON_TRY(
          copies.on_device->Download(copies.compact ? *copies.compact->get() : *copies.original));
    if (copies.compact) CopyElements(*copies.compact->get(), *copies.original);
  }
  return absl::OkStatus();
}

}  // namespace tenon
