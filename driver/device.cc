#include "tenon/driver/device.h"

#include <utility>
#include <variant>

#include "tenon/driver/data/resident_tensor.h"
#include "tenon/ir/span.h"
#include "tenon/support/try.h"

namespace tenon {

absl::Status ToStatus(const vulkan::Status& status) {
  return status.ok() ? absl::OkStatus() : ErrorAt({}, status.message);
}

VulkanRunner::VulkanRunner(vulkan::Device device, vulkan::Stream stream, GpuDescription gpu)
    : device_(std::move(device)), stream_(std::move(stream)), gpu_(std::move(gpu)) {
  context_.stream = &context_stream_;
}

absl::StatusOr<std::unique_ptr<VulkanRunner>> VulkanRunner::Open(
    const vulkan::DeviceOptions& options) {
  vulkan::Result<vulkan::Device> device = vulkan::Device::Open(options);
  TENON_TRY(ToStatus(device.status()));
  vulkan::Result<vulkan::Stream> stream = vulkan::Stream::Create(*device);
  TENON_TRY(ToStatus(stream.status()));
  GpuDescription gpu = TENON_TRY(ParseGpuProfile(device->Profile()));
  return std::make_unique<VulkanRunner>(std::move(*device), std::move(*stream), std::move(gpu));
}

absl::Status VulkanRunner::Run(const Kernel& kernel, std::span<const Argument> arguments) {
  absl::Status status = kernel.Run(arguments, &context_);
  status.Update(ToStatus(stream_.Finish()));
  return status;
}

DeviceCall::DeviceCall(CallData& call, vulkan::Stream& stream)
    : stream_(stream), arguments_(call.Arguments()), copies_(arguments_.size()) {
  for (size_t i = 0; i < arguments_.size(); ++i) {
    if (auto* tensor = std::get_if<DLTensor*>(&arguments_[i]))
      copies_[i].host = std::exchange(*tensor, &copies_[i].device);
  }
}

DeviceCall::~DeviceCall() {
  for (const Copy& copy : copies_) stream_.Release(copy.range.buffer);
}

absl::Status DeviceCall::Upload() {
  for (Copy& copy : copies_) {
    if (copy.host == nullptr) continue;
    if (copy.range.buffer == nullptr) {
      vulkan::Result<TenonRange> range = stream_.Allocate(BytesSpannedBy(*copy.host));
      TENON_TRY(ToStatus(range.status()));
      copy.range = *range;
    }
    copy.device = *copy.host;
    copy.device.data = copy.range.buffer;
    copy.device.device = {kDLVulkan, 0};
    TENON_TRY(ToStatus(stream_.Upload(copy.host->data, copy.range)));
  }
  return ToStatus(stream_.Finish());
}

absl::Status DeviceCall::Download(const std::vector<size_t>& positions) {
  for (const size_t position : positions)
    TENON_TRY(ToStatus(stream_.Download(copies_[position].range, copies_[position].host->data)));
  return absl::OkStatus();
}

}  // namespace tenon
