#ifndef TENON_DRIVER_ARRAYS_STRIDED_H_
#define TENON_DRIVER_ARRAYS_STRIDED_H_

#include <cstdint>
#include <memory>
#include <vector>

#include "absl/status/statusor.h"
#include "dlpack/dlpack.h"
#include "tenon/driver/data/resident_tensor.h"
#include "tenon/transforms/normalize/argument_layouts.h"

namespace tenon {

// Arrays on the CPU as NumPy makes them, whose strides may be in any order, negative or zero.

// Row-major, with no gaps.
bool IsCompact(const DLTensor& array);
bool IsAligned(const DLTensor& array);

// An array as a function sees it after WithArgumentLayouts.
class StoredView {
 public:
  explicit StoredView(const DLTensor& array);

  const ArgumentLayout& layout() const { return layout_; }
  // Valid while this lives and is not copied.
  DLTensor* get();
  bool has_reversed_axis() const;

  // Whether the bytes from the first element to the last meet those of `other`.
  bool SpanMeets(const StoredView& other) const;
  // These two are sure when they say no. They see through columns, tiles and steps.
  bool MayShareBytesWith(const StoredView& other) const;
  bool MayRepeatElements() const;

 private:
  // The bytes from the first element to the end of the last, along the axes whose stride in bytes
  // is no multiple of `period`. A period of 0 leaves out no axis.
  int64_t SpanWithin(int64_t period) const;

  ArgumentLayout layout_;
  DLTensor tensor_;
  int64_t element_bytes_;
  std::vector<int64_t> shape_;
  std::vector<int64_t> strides_;
};

// Requires: they have one type and one shape, and share no bytes.
void CopyElements(const DLTensor& from, const DLTensor& to);
absl::StatusOr<std::unique_ptr<ResidentTensor>> CompactCopyOf(const DLTensor& array);

}  // namespace tenon

#endif  // TENON_DRIVER_ARRAYS_STRIDED_H_
