#ifndef TENON_TE_OPS_NEURAL_H_
#define TENON_TE_OPS_NEURAL_H_

#include <cstdint>
#include <optional>
#include <string>

#include "tenon/te/ops/elementwise.h"
#include "tenon/te/tensor.h"
#include "tenon/te/value.h"

namespace tenon::te::ops {

// These take floats, and work in float32 at least.

Tensor Softmax(const Tensor& x, int dimension = -1, const std::string& name = "softmax");
Tensor LogSoftmax(const Tensor& x, int dimension = -1, const std::string& name = "log_softmax");

// The mean and one over the standard deviation, over some dimensions, which stay with an extent
// of 1. `epsilon` is added to the variance.
struct Moments {
  Tensor mean;
  Tensor inverse_deviation;
};
Moments MomentsOf(const Tensor& x, const List<int>& dimensions, double epsilon,
                  const std::string& name = "moments");

// One over the root of the mean square plus `epsilon`, likewise.
Tensor InverseRootMeanSquare(const Tensor& x, const List<int>& dimensions, double epsilon,
                             const std::string& name = "root_mean_square");

// (x - mean) * inverse_deviation * scale + bias, where they all broadcast.
Tensor Normalize(const Tensor& x, const Moments& moments, const Operand& scale, const Operand& bias,
                 const std::string& name = "normalize");

// Both normalize over the last dimensions of `x`, which have the shape of `scale`.
Tensor LayerNorm(const Tensor& x, const Tensor& scale, const Tensor& bias, double epsilon = 1e-5,
                 const std::string& name = "layer_norm");
Tensor RmsNorm(const Tensor& x, const Tensor& scale, double epsilon = 1e-5,
               const std::string& name = "rms_norm");

// Which elements of a row turn together: each of the first half with one of the second, or
// neighbours.
enum class Pairs : uint8_t { kAcrossHalves, kNeighbours };

// A rotary position embedding. Turns pairs of elements along the last dimension of `x` by angles
// with these cosines and sines, which broadcast to [..., pairs]. Any further elements stay as they
// are.
Tensor Rotate(const Tensor& x, const Tensor& cosines, const Tensor& sines,
              Pairs pairs = Pairs::kAcrossHalves, const std::string& name = "rotate");

struct AttentionOptions {
  // Broadcasts to [..., queries, keys]. Floats are added to the scores, and a bool is true where a
  // query may attend.
  std::optional<Tensor> mask;
  // Whether query `i` attends only to the keys up to `i`.
  bool is_causal = false;
  // Of the scores. By default, one over the square root of the depth.
  std::optional<double> scale;
};

// softmax(q kᵀ scale + mask) v, for [..., queries, depth], [..., keys, depth] and [..., keys, n].
// A query that may attend to nothing gives NaN.
Tensor Attention(const Tensor& q, const Tensor& k, const Tensor& v,
                 const AttentionOptions& options = {}, const std::string& name = "attention");

}  // namespace tenon::te::ops

#endif  // TENON_TE_OPS_NEURAL_H_
