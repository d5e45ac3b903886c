#ifndef TENON_RUNTIME_VULKAN_CONTEXT_H_
#define TENON_RUNTIME_VULKAN_CONTEXT_H_

#include "tenon/runtime/abi.h"
#include "tenon/runtime/vulkan/stream.h"

namespace tenon::vulkan {

// Lets compiled kernels use a stream, as their context's `stream`. This target also
// implements TenonVulkanOpen and TenonVulkanClose.
class ContextStream : public TenonStream {
 public:
  // `stream` must outlive it.
  explicit ContextStream(Stream& stream);

 private:
  static Stream& Of(TenonContext* context) {
    return static_cast<ContextStream*>(context->stream)->stream_;
  }

  Stream& stream_;
};

}  // namespace tenon::vulkan

#endif  // TENON_RUNTIME_VULKAN_CONTEXT_H_
