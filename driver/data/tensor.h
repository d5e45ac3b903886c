#ifndef TENON_DRIVER_DATA_TENSOR_H_
#define TENON_DRIVER_DATA_TENSOR_H_

#include <cstdint>
#include <cstdlib>
#include <memory>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "dlpack/dlpack.h"
#include "tenon/ir/data_type.h"
#include "tenon/ir/scalar.h"

namespace tenon {

// An array in this process's memory. Elements are numbered in row-major order,
// and the lanes of a vector element count as a last dimension.
class Tensor {
 public:
  // `strides` count elements, and are compact if left out.
  static absl::StatusOr<Tensor> Zeros(DataType dtype, std::vector<int64_t> shape,
                                      std::vector<int64_t> strides = {});

  // A copy with other strides.
  absl::StatusOr<Tensor> WithStrides(std::vector<int64_t> strides) const;
  // The same bytes as another type of the same size, or with a last dimension as lanes.
  Tensor Reinterpreted(DataType dtype) &&;

  DataType dtype() const { return dtype_; }
  const std::vector<int64_t>& shape() const { return shape_; }
  const std::vector<int64_t>& strides() const { return strides_; }
  char* data() { return data_.get(); }
  const char* data() const { return data_.get(); }
  // Counts each lane.
  int64_t size() const { return size_; }

  int64_t ByteOffsetOf(int64_t element) const;
  std::vector<int64_t> IndicesOf(int64_t element) const;
  Scalar Get(int64_t element) const {
    return Scalar::Read(dtype_.element(), data() + ByteOffsetOf(element));
  }
  void Set(int64_t element, const Scalar& value) { value.Write(data() + ByteOffsetOf(element)); }

  // Valid while the tensor lives and is not moved.
  DLTensor* AsDLTensor();

 private:
  Tensor() = default;

  DataType dtype_;
  std::vector<int64_t> shape_;
  std::vector<int64_t> strides_;
  bool is_compact_ = true;
  int64_t size_ = 0;
  std::unique_ptr<char, decltype(&std::free)> data_{nullptr, &std::free};
  DLTensor view_{nullptr, {kDLCPU, 0}};
};

// Such as "float32[7, 19]".
std::string DescribeArray(DataType dtype, const std::vector<int64_t>& shape);

}  // namespace tenon

#endif  // TENON_DRIVER_DATA_TENSOR_H_
