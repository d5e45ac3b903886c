#include "tenon/driver/data/resident_tensor.h"

#include <sys/mman.h>

#include <cstdlib>
#include <cstring>

#include "absl/strings/str_cat.h"
#include "tenon/ir/span.h"
#include "tenon/support/try.h"

namespace tenon {
namespace {

// Larger tensors are refused, so that no size in bytes can overflow.
constexpr double kMaxBytes = 0x1p60;

double SpanOf(const DLTensor& tensor) {
  double elements = 1;
  for (int d = 0; d < tensor.ndim; ++d) {
    if (tensor.shape[d] == 0) return 0;
    const double extent = static_cast<double>(tensor.shape[d]);
    elements = tensor.strides != nullptr
                   ? elements + (extent - 1) * static_cast<double>(tensor.strides[d])
                   : elements * extent;
  }
  return elements * tensor.dtype.bits / 8 * tensor.dtype.lanes;
}

bool IsReadable(const DLTensor* tensor) {
  if (tensor == nullptr || tensor->device.device_type != kDLCPU || tensor->ndim < 0) return false;
  for (int d = 0; d < tensor->ndim; ++d) {
    if (tensor->shape == nullptr || tensor->shape[d] < 0 ||
        (tensor->strides != nullptr && tensor->strides[d] < 0 && tensor->shape[d] > 1))
      return false;
  }
  return SpanOf(*tensor) <= kMaxBytes && (tensor->data != nullptr || SpanOf(*tensor) == 0);
}

// Uses huge pages, since each call reads all the weights, which in small pages overflow the TLB.
void* AllocateOnHost(uint64_t bytes) {
  constexpr uint64_t kHugePage = 2 << 20;
  const uint64_t alignment = bytes >= kHugePage ? kHugePage : TENON_ALLOCATION_ALIGNMENT;
  void* memory = std::aligned_alloc(alignment, (bytes | (alignment - 1)) + 1);
  if (memory != nullptr && bytes >= kHugePage)
    madvise(memory, bytes / kHugePage * kHugePage, MADV_HUGEPAGE);
  return memory;
}

char* FirstByteOf(const DLTensor& host) { return static_cast<char*>(host.data) + host.byte_offset; }

absl::Status StatusOf(int32_t code, const TenonContext* context) {
  return code == TENON_OK ? absl::OkStatus() : absl::FailedPreconditionError(context->error);
}

}  // namespace

absl::StatusOr<std::string_view> BytesOf(const DLTensor* host, std::string_view name) {
  if (!IsReadable(host))
    return ErrorAt(
        {}, absl::StrCat("argument '", name,
                         "' must be a tensor on the CPU, with no negative extent or stride"));
  return SpanOf(*host) > 0
             ? std::string_view(FirstByteOf(*host), static_cast<size_t>(SpanOf(*host)))
             : "";
}

ResidentTensor::ResidentTensor(const DLTensor& like, TenonContext* context)
    : device_(context != nullptr && context->stream != nullptr ? context : nullptr),
      layout_(like.shape, like.shape + like.ndim),
      tensor_{nullptr, {device_ != nullptr ? kDLVulkan : kDLCPU, 0}, like.ndim, like.dtype} {
  if (like.strides != nullptr) {
    layout_.insert(layout_.end(), like.strides, like.strides + like.ndim);
    tensor_.strides = layout_.data() + like.ndim;
  }
  tensor_.shape = layout_.data();
  range_.bytes = static_cast<uint64_t>(SpanOf(like));
  if (range_.bytes == 0) return;
  tensor_.data = range_.buffer = device_ != nullptr
                                     ? device_->stream->allocate(device_, range_.bytes)
                                     : AllocateOnHost(range_.bytes);
}

ResidentTensor::~ResidentTensor() {
  if (range_.buffer == nullptr) return;
  device_ != nullptr ? device_->stream->release(device_, range_.buffer) : std::free(range_.buffer);
}

absl::StatusOr<std::unique_ptr<ResidentTensor>> ResidentTensor::Like(const DLTensor& like,
                                                                     TenonContext* context) {
  auto tensor = std::make_unique<ResidentTensor>(like, context);
  if (tensor->range_.buffer == nullptr && tensor->range_.bytes > 0)
    return ErrorAt({},
                   absl::StrCat("out of memory for a tensor of ", tensor->range_.bytes, " bytes"));
  return tensor;
}

absl::StatusOr<std::unique_ptr<ResidentTensor>> ResidentTensor::CopyOf(const DLTensor* host,
                                                                       std::string_view name,
                                                                       TenonContext* context) {
  TENON_TRY(BytesOf(host, name));
  std::unique_ptr<ResidentTensor> copy = TENON_TRY(Like(*host, context));
  if (copy->range_.bytes == 0) return copy;
  if (copy->device_ != nullptr) {
    TENON_TRY(
        StatusOf(context->stream->upload(context, FirstByteOf(*host), &copy->range_), context));
  } else {
    std::memcpy(copy->range_.buffer, FirstByteOf(*host), copy->range_.bytes);
  }
  return copy;
}

absl::Status ResidentTensor::Download(const DLTensor& host) {
  return range_.bytes == 0
             ? absl::OkStatus()
             : StatusOf(device_->stream->download(device_, &range_, FirstByteOf(host)), device_);
}

absl::StatusOr<DeviceCall> DeviceCall::Upload(const std::vector<Param>& params,
                                              std::span<const Argument> arguments,
                                              TenonContext* context) {
  TENON_TRY(CheckArguments(params, arguments));
  DeviceCall call;
  call.on_host_ = call.arguments_ = {arguments.begin(), arguments.end()};
  call.copies_.resize(arguments.size());
  for (size_t i = 0; i < arguments.size() && context != nullptr && context->stream != nullptr;
       ++i) {
    if (!params[i].buffer) continue;
    call.copies_[i] = TENON_TRY(
        ResidentTensor::CopyOf(std::get<DLTensor*>(arguments[i]), params[i].name(), context));
    call.arguments_[i] = call.copies_[i]->get();
  }
  return call;
}

absl::Status DeviceCall::Download(const std::vector<size_t>& positions) {
  for (const size_t i : positions) {
    if (copies_[i]) TENON_TRY(copies_[i]->Download(*std::get<DLTensor*>(on_host_[i])));
  }
  return absl::OkStatus();
}

}  // namespace tenon
