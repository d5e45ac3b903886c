#ifndef TENON_RUNTIME_VULKAN_RESULT_H_
#define TENON_RUNTIME_VULKAN_RESULT_H_

#include <cstdint>
#include <optional>
#include <string>
#include <utility>

namespace tenon::vulkan {

enum class ErrorCode : uint8_t {
  kNone,
  kNoDevice,  // No loader, no driver, or no device that can compute.
  kOutOfMemory,
  kDeviceLost,  // All later work on the stream fails too.
  kRefused,     // The request is beyond the device, or makes no sense.
  kAssertion,   // An assertion in a shader failed.
  kDriver,      // Any other failure of Vulkan's.
};

struct [[nodiscard]] Status {
  bool ok() const { return code == ErrorCode::kNone; }

  ErrorCode code = ErrorCode::kNone;
  std::string message;
};

// A value, or why there is none.
template <class T>
class [[nodiscard]] Result {
 public:
  Result(T value) : value_(std::move(value)) {}
  Result(Status error) : status_(std::move(error)) {}

  bool ok() const { return status_.ok(); }
  const Status& status() const { return status_; }
  // These require ok().
  T& operator*() { return *value_; }
  T* operator->() { return &*value_; }

 private:
  std::optional<T> value_;
  Status status_;
};

}  // namespace tenon::vulkan

#endif  // TENON_RUNTIME_VULKAN_RESULT_H_
