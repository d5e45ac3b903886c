#ifndef TENON_TE_OPS_WINOGRAD_H_
#define TENON_TE_OPS_WINOGRAD_H_

#include <cstdint>
#include <string>

#include "tenon/te/ops/windows.h"
#include "tenon/te/tensor.h"

namespace tenon::te::ops {

// Winograd's algorithm gets a tile of 2 x 2 or 4 x 4 results of a 3 x 3 convolution from 16 or 36
// products, in place of 36 or 144. The weights grow as much, and the error is about ten times that
// of the plain sum. A NaN or an infinity spreads over its tile.

// The side of the tile that is fastest for Convolution(x, weights, window) with constant weights,
// or 0 if that is no such convolution, or would not gain.
int BestWinogradTile(const Tensor& x, const Tensor& weights, const Window& window);

// Requires: float32 with channels first, a 3 x 3 window with no stride or dilation, and a `tile` of
// 2 or 4.
Tensor WinogradConvolution(const Tensor& x, const Tensor& weights, const Window& window, int tile,
                           const std::string& name = "conv");

}  // namespace tenon::te::ops

#endif  // TENON_TE_OPS_WINOGRAD_H_
