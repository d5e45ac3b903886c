#include "tenon/runtime/vulkan/context.h"

#include <cstdint>
#include <cstdio>
#include <utility>

#include "tenon/runtime/vulkan/device.h"
#include "tenon/runtime/vulkan/result.h"

namespace tenon::vulkan {
namespace {

int32_t Report(TenonContext* context, const Status& status) {
  if (status.ok()) return TENON_OK;
  // An assertion's message has its place and severity already.
  std::snprintf(context->error, sizeof(context->error), "%s%s",
                status.code == ErrorCode::kAssertion ? "" : "error: ", status.message.c_str());
  return TENON_FAILED;
}

struct OwnedStream {
  Stream owned;
};

struct OwningContextStream : OwnedStream, ContextStream {
  explicit OwningContextStream(Stream stream)
      : OwnedStream{std::move(stream)}, ContextStream(owned) {}
};

}  // namespace

ContextStream::ContextStream(Stream& stream) : TenonStream(), stream_(stream) {
  allocate = [](TenonContext* context, uint64_t bytes) -> void* {
    Result<TenonRange> range = Of(context).Allocate(bytes);
    return Report(context, range.status()) == TENON_OK ? range->buffer : nullptr;
  };
  constant = [](TenonContext* context, const void* from, uint64_t bytes, uint64_t hash) -> void* {
    Result<TenonRange> range = Of(context).Constant(from, bytes, hash);
    return Report(context, range.status()) == TENON_OK ? range->buffer : nullptr;
  };
  release = [](TenonContext* context, void* buffer) { Of(context).Release(buffer); };
  upload = [](TenonContext* context, const void* from, const TenonRange* to) {
    return Report(context, Of(context).Upload(from, *to));
  };
  download = [](TenonContext* context, const TenonRange* from, void* to) {
    return Report(context, Of(context).Download(*from, to));
  };
  dispatch = [](TenonContext* context, const TenonShader* shader, const TenonRange* buffers,
                const void* scalars, const int64_t workgroups[3]) {
    return Report(context, Of(context).Dispatch(*shader, {buffers, shader->binding_count}, scalars,
                                                {workgroups[0], workgroups[1], workgroups[2]}));
  };
  finish = [](TenonContext* context) { return Report(context, Of(context).Finish()); };
}

extern "C" int32_t TenonVulkanOpen(TenonContext* context) {
  if (context == nullptr) return TENON_FAILED;
  if (context->stream != nullptr)
    return Report(context, {ErrorCode::kRefused, "the context has a stream already"});
  Result<Device> device = Device::Open();
  Result<Stream> stream = device.ok() ? Stream::Create(*device) : device.status();
  if (stream.ok()) context->stream = new OwningContextStream(std::move(*stream));
  return Report(context, stream.status());
}

extern "C" void TenonVulkanClose(TenonContext* context) {
  if (context != nullptr)
    delete static_cast<OwningContextStream*>(std::exchange(context->stream, nullptr));
}

}  // namespace tenon::vulkan
