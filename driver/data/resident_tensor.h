#ifndef TENON_DRIVER_DATA_RESIDENT_TENSOR_H_
#define TENON_DRIVER_DATA_RESIDENT_TENSOR_H_

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "dlpack/dlpack.h"
#include "tenon/ir/function.h"
#include "tenon/ir/semantics/argument.h"
#include "tenon/runtime/abi.h"

namespace tenon {

// A tensor where kernels run: on the device of a context that has a stream, or else in this
// process.
class ResidentTensor {
 public:
  // Unwritten memory with the type and the layout of `like`. `context` may be null. One with a
  // stream must outlive the result.
  static absl::StatusOr<std::unique_ptr<ResidentTensor>> Like(const DLTensor& like,
                                                              TenonContext* context);
  // `name` is for errors.
  static absl::StatusOr<std::unique_ptr<ResidentTensor>> CopyOf(const DLTensor* host,
                                                                std::string_view name,
                                                                TenonContext* context);

  ResidentTensor(const DLTensor& like, TenonContext* context);
  ResidentTensor(const ResidentTensor&) = delete;
  ResidentTensor& operator=(const ResidentTensor&) = delete;
  ~ResidentTensor();

  DLTensor* get() { return &tensor_; }
  // Requires: it is on a device, and `host` has its layout.
  absl::Status Download(const DLTensor& host);

 private:
  TenonContext* device_;  // Null for this process.
  std::vector<int64_t> layout_;
  DLTensor tensor_;
  TenonRange range_{};
};

// The memory of a tensor on the CPU, from its first element to the end of its last. `name` is for
// errors.
absl::StatusOr<std::string_view> BytesOf(const DLTensor* host, std::string_view name);

// A call's arguments, with its tensors copied to the device of a context that has a stream. For any
// other context they stay where they are.
class DeviceCall {
 public:
  // The tensors and `context` must outlive the result. `params` are for errors.
  static absl::StatusOr<DeviceCall> Upload(const std::vector<Param>& params,
                                           std::span<const Argument> arguments,
                                           TenonContext* context);

  const std::vector<Argument>& arguments() const { return arguments_; }
  // Copies these arguments back to where they came from.
  absl::Status Download(const std::vector<size_t>& positions);

 private:
  std::vector<Argument> on_host_;
  std::vector<Argument> arguments_;
  std::vector<std::unique_ptr<ResidentTensor>> copies_;
};

}  // namespace tenon

#endif  // TENON_DRIVER_DATA_RESIDENT_TENSOR_H_
