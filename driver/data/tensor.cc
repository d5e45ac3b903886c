#include "tenon/driver/data/tensor.h"

#include <unistd.h>

#include <algorithm>
#include <cstddef>
#include <cstring>
#include <string_view>
#include <utility>

#include "absl/algorithm/container.h"
#include "absl/status/status.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "tenon/runtime/abi.h"
#include "tenon/support/check.h"
#include "tenon/support/try.h"

namespace tenon {

namespace {

std::vector<int64_t> CompactStrides(const std::vector<int64_t>& shape) {
  std::vector<int64_t> strides(shape.size(), 1);
  for (size_t d = shape.size(); d > 1; --d)
    strides[d - 2] = static_cast<uint64_t>(strides[d - 1]) * shape[d - 1];
  return strides;
}

}  // namespace

std::string DescribeArray(DataType dtype, const std::vector<int64_t>& shape) {
  return absl::StrCat(dtype.name(), "[", absl::StrJoin(shape, ", "), "]");
}

absl::StatusOr<Tensor> Tensor::Zeros(DataType dtype, std::vector<int64_t> shape,
                                     std::vector<int64_t> strides) {
  const auto refuse = [&](std::string_view reason) {
    return absl::InvalidArgumentError(absl::StrCat(DescribeArray(dtype, shape), reason));
  };
  const auto is_negative = [](int64_t number) { return number < 0; };
  if (absl::c_any_of(shape, is_negative) || absl::c_any_of(strides, is_negative))
    return refuse(" has a negative dimension or stride");
  double elements = absl::c_linear_search(shape, 0) ? 0 : 1;
  double reach = elements;
  for (size_t d = 0; d < shape.size() && elements > 0; ++d) {
    elements *= shape[d];
    reach = strides.empty() ? elements : reach + (shape[d] - 1.0) * strides[d];
  }
  // Linux may grant more memory than it has, and then kill the process that touches it.
  const double installed = 1.0 * sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE);
  Tensor tensor;
  if (std::max(elements, reach) * dtype.bytes() < installed) {
    const size_t bytes =
        (static_cast<size_t>(reach) * dtype.bytes() | (TENON_ALLOCATION_ALIGNMENT - 1)) + 1;
    tensor.data_.reset(static_cast<char*>(std::aligned_alloc(TENON_ALLOCATION_ALIGNMENT, bytes)));
    if (tensor.data_) std::memset(tensor.data(), 0, bytes);
  }
  if (!tensor.data_) return refuse(" does not fit in memory");
  tensor.dtype_ = dtype;
  tensor.size_ = static_cast<int64_t>(elements) * dtype.lanes;
  tensor.is_compact_ = strides.empty() || strides == CompactStrides(shape);
  tensor.strides_ = strides.empty() ? CompactStrides(shape) : std::move(strides);
  tensor.shape_ = std::move(shape);
  return tensor;
}

absl::StatusOr<Tensor> Tensor::WithStrides(std::vector<int64_t> strides) const {
  Tensor copy = TENON_TRY(Zeros(dtype_, shape_, std::move(strides)));
  const int bytes = dtype_.element().bytes();
  if (is_compact_ && copy.is_compact_) {
    std::memcpy(copy.data(), data(), size_ * bytes);
  } else {
    for (int64_t i = 0; i < size_; ++i)
      std::memcpy(copy.data() + copy.ByteOffsetOf(i), data() + ByteOffsetOf(i), bytes);
  }
  return copy;
}

Tensor Tensor::Reinterpreted(DataType dtype) && {
  TENON_CHECK(is_compact_ && dtype.bits == dtype_.bits && !dtype_.is_vector());
  if (dtype.is_vector()) shape_.pop_back();
  strides_ = CompactStrides(shape_);
  dtype_ = dtype;
  return std::move(*this);
}

std::vector<int64_t> Tensor::IndicesOf(int64_t element) const {
  std::vector<int64_t> indices(shape_.size());
  element /= dtype_.lanes;
  for (size_t d = shape_.size(); d-- > 0; element /= shape_[d]) indices[d] = element % shape_[d];
  return indices;
}

int64_t Tensor::ByteOffsetOf(int64_t element) const {
  if (!is_compact_)
    element = absl::c_inner_product(IndicesOf(element), strides_, int64_t{0}) * dtype_.lanes +
              element % dtype_.lanes;
  return element * dtype_.element().bytes();
}

DLTensor* Tensor::AsDLTensor() {
  view_ = {data(),
           {kDLCPU, 0},
           static_cast<int32_t>(shape_.size()),
           dtype_.ToDLPack(),
           shape_.data(),
           strides_.data(),
           0};
  return &view_;
}

}  // namespace tenon
