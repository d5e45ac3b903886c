#ifndef TENON_TE_OPS_SAMPLING_H_
#define TENON_TE_OPS_SAMPLING_H_

#include <cstdint>
#include <string>

#include "absl/functional/function_ref.h"
#include "tenon/te/tensor.h"
#include "tenon/te/value.h"

namespace tenon::te::ops {

// Operators that read between elements.

enum class Interpolation : uint8_t { kNearest, kLinear, kCubic };

struct Resampling {
  Interpolation interpolation = Interpolation::kLinear;
  double cubic_coefficient = -0.75;
  // Above 1, the filter is that much wider, which keeps a reduced image from aliasing.
  double width = 1;
  // Beyond an edge, that edge repeats. With this set such elements are left out instead.
  bool skips_outside = false;
};

// Gives `x` another extent along one dimension. `source` maps an index of the result to the place
// in `x` that it is read from, as a float. For kNearest it must have rounded that, and may give an
// integer.
Tensor Resample(const Tensor& x, int dimension, const Value& extent,
                absl::FunctionRef<Value(const Value& index)> source,
                const Resampling& resampling = {}, const std::string& name = "resample");

struct GridSampling {
  enum Outside : uint8_t { kZeros, kBorder, kReflection };

  Interpolation interpolation = Interpolation::kLinear;
  Outside outside = kZeros;
  bool aligns_corners =
      false;  // -1 and 1 are the centres of the outermost elements, and not their edges.
};

// Reads [n, c, spatial...] at each point of `grid`, which is [n, points..., coordinates]. Those are
// from -1 to 1, with the last spatial dimension first. The result is [n, c, points...].
Tensor GridSample(const Tensor& x, const Tensor& grid, const GridSampling& sampling = {},
                  const std::string& name = "grid_sample");

}  // namespace tenon::te::ops

#endif  // TENON_TE_OPS_SAMPLING_H_
