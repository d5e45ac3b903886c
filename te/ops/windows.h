#ifndef TENON_TE_OPS_WINDOWS_H_
#define TENON_TE_OPS_WINDOWS_H_

#include <cstdint>
#include <optional>
#include <string>

#include "tenon/ir/data_type.h"
#include "tenon/te/tensor.h"
#include "tenon/te/value.h"

namespace tenon::te::ops {

// Operators that slide a window over any number of spatial dimensions.

enum class Layout : uint8_t {
  kChannelsFirst,  // Data is [n, c, spatial...], and weights are [out, c / groups, window...].
  kChannelsLast,   // Data is [n, spatial..., c], and weights are [window..., c / groups, out].
};

// Each list has a number for each spatial dimension, or one for all.
struct Window {
  Layout layout = Layout::kChannelsFirst;
  List<int64_t> strides = 1;
  List<int64_t> padding = 0;
  List<int64_t> padding_after;  // If empty, `padding` is on both sides.
  List<int64_t> dilations = 1;
};

// As neural networks mean it: the weights are not flipped. `dtype` is as for Matmul.
Tensor Convolution(const Tensor& x, const Tensor& weights, const Window& window = {},
                   int64_t groups = 1, std::optional<DataType> dtype = std::nullopt,
                   const std::string& name = "conv");

// The padding takes no part in either: an average is of the elements that are there.
Tensor MaxPool(const Tensor& x, const List<int64_t>& size, const Window& window = {},
               const std::string& name = "max_pool");
Tensor AveragePool(const Tensor& x, const List<int64_t>& size, const Window& window = {},
                   const std::string& name = "average_pool");

}  // namespace tenon::te::ops

#endif  // TENON_TE_OPS_WINDOWS_H_
