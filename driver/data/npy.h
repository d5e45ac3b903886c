#ifndef TENON_DRIVER_DATA_NPY_H_
#define TENON_DRIVER_DATA_NPY_H_

#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "tenon/driver/data/tensor.h"

namespace tenon {

// Reads NumPy's .npy format, versions 1 to 3, in either byte order and either
// layout, into a compact tensor. Two raw bytes ('V2') are a bfloat16, which is how
// NumPy saves one. `name` is what errors call the file.
absl::StatusOr<Tensor> ParseNpy(std::string_view bytes, std::string_view name);

// Little-endian and row-major. Lanes become a last dimension.
absl::StatusOr<std::string> ToNpy(const Tensor& tensor);

}  // namespace tenon

#endif  // TENON_DRIVER_DATA_NPY_H_
