#include "tenon/tests/fuzz/guarded_call.h"

#include <cstddef>
#include <cstring>
#include <deque>
#include <variant>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/cleanup/cleanup.h"
#include "dlpack/dlpack.h"
#include "tenon/ir/semantics/argument.h"
#include "tenon/runtime/vulkan/result.h"
#include "tenon/runtime/vulkan/stream.h"
#include "tenon/support/try.h"

namespace tenon::fuzz {
namespace {

constexpr size_t kBandBytes = 256;
constexpr char kBandByte = -1;

struct Banded {
  DLTensor* original = nullptr;
  DLTensor view{nullptr, {kDLCPU, 0}};
  size_t size = 0;
  std::vector<char> bytes;
  TenonRange range{};
};

absl::Status RunOnDevice(const Kernel& kernel, std::deque<Banded>& tensors,
                         const std::vector<Argument>& arguments, VulkanRunner& runner) {
  vulkan::Stream& stream = runner.stream();
  const absl::Cleanup release = [&] {
    for (const Banded& tensor : tensors) stream.Release(tensor.range.buffer);
  };
  for (Banded& tensor : tensors) {
    vulkan::Result<TenonRange> range = stream.Allocate(tensor.bytes.size());
    TENON_TRY(ToStatus(range.status()));
    tensor.range = *range;
    tensor.view.data = range->buffer;
    tensor.view.device = {kDLVulkan, 0};
    TENON_TRY(ToStatus(stream.Upload(tensor.bytes.data(), tensor.range)));
  }
  TENON_TRY(runner.Run(kernel, arguments));
  for (Banded& tensor : tensors)
    TENON_TRY(ToStatus(stream.Download(tensor.range, tensor.bytes.data())));
  return absl::OkStatus();
}

}  // namespace

absl::Status RunBetweenGuardBands(const Kernel& kernel, CallData& call, TenonContext* context,
                                  VulkanRunner* vulkan) {
  std::vector<Argument> arguments = call.Arguments();
  std::deque<Banded> tensors;
  for (size_t i = 0; i < arguments.size(); ++i) {
    auto* argument = std::get_if<DLTensor*>(&arguments[i]);
    if (argument == nullptr) continue;
    Banded& tensor = tensors.emplace_back(Banded{
        *argument, **argument,
        static_cast<size_t>(call.tensor(i).size() * call.tensor(i).dtype().element().bytes())});
    tensor.bytes.assign(tensor.size + 2 * kBandBytes, kBandByte);
    std::memcpy(&tensor.bytes[kBandBytes], tensor.original->data, tensor.size);
    tensor.view.data = tensor.bytes.data();
    tensor.view.byte_offset = kBandBytes;
    *argument = &tensor.view;
  }
  TENON_TRY(vulkan != nullptr ? RunOnDevice(kernel, tensors, arguments, *vulkan)
                              : kernel.Run(arguments, context));
  for (Banded& tensor : tensors) {
    const auto start = tensor.bytes.begin() + kBandBytes;
    std::memcpy(tensor.original->data, &*start, tensor.size);
    tensor.bytes.erase(start, start + tensor.size);
    if (absl::c_count(tensor.bytes, kBandByte) != tensor.bytes.size())
      return absl::DataLossError("the kernel wrote outside an argument");
  }
  return absl::OkStatus();
}

}  // namespace tenon::fuzz
