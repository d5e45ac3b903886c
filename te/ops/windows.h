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
  // Whether there is a last window that runs past the end, provided that it starts before the end's
  // padding.
  bool rounds_up = false;
  bool averages_padding = false;
};

// As neural networks mean it: the weights are not flipped. `dtype` is as for Matmul.
Tensor Convolution(const Tensor& x, const Tensor& weights, const Window& window = {},
                   int64_t groups = 1, std::optional<DataType> dtype = std::nullopt,
                   const std::string& name = "conv");

// Each element of `x` adds its multiple of the weights to a window of the result, which is then
// cropped by the padding. It is the gradient of Convolution, whose weights it takes: [in, out /
// groups, window...]. A negative padding adds zeros. Requires: channels first.
Tensor TransposedConvolution(const Tensor& x, const Tensor& weights, const Window& window = {},
                             int64_t groups = 1, const std::string& name = "transposed_conv");

// The second half of that: adds up [n, c, window..., places...] where the windows overlap.
Tensor OverlapAdd(const Tensor& windows, const Window& window = {},
                  const std::string& name = "overlap_add");

// The padding takes no part in these. An average is of the elements that are there, unless the
// window says otherwise.
Tensor SumPool(const Tensor& x, const List<int64_t>& size, const Window& window = {},
               const std::string& name = "sum_pool");
// For each spatial dimension, the int64 index in `x` of each window's first maximum.
Tensors ArgMaxPool(const Tensor& x, const List<int64_t>& size, const Window& window = {},
                   const std::string& name = "argmax_pool");
Tensor MaxPool(const Tensor& x, const List<int64_t>& size, const Window& window = {},
               const std::string& name = "max_pool");
Tensor AveragePool(const Tensor& x, const List<int64_t>& size, const Window& window = {},
                   const std::string& name = "average_pool");

}  // namespace tenon::te::ops

#endif  // TENON_TE_OPS_WINDOWS_H_
