#ifndef TENON_DRIVER_DATA_RESIDENT_TENSOR_H_
#define TENON_DRIVER_DATA_RESIDENT_TENSOR_H_

#include <cstdint>
#include <memory>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "dlpack/dlpack.h"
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

// From its first element to the end of its last. Requires: no negative extent or stride.
uint64_t BytesSpannedBy(const DLTensor& tensor);

}  // namespace tenon

#endif  // TENON_DRIVER_DATA_RESIDENT_TENSOR_H_
