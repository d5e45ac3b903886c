#ifndef TENON_TE_OPS_FOURIER_H_
#define TENON_TE_OPS_FOURIER_H_

#include <string>

#include "tenon/te/tensor.h"
#include "tenon/te/value.h"

namespace tenon::te::ops {

struct Spectrum {
  Value length;             // Of the transform. The signal is cut to it, or padded with zeros.
  Value count;              // Of the results that are wanted, from the first.
  bool is_inverse = false;  // An inverse also divides by the length.
};

// The discrete Fourier transform along `dimension`. The last dimension of `x` has a real part, or
// that and an imaginary one, and the result's has both. It is one matrix product, so a row takes
// `length` times `count` steps, and suits lengths of up to a few thousand.
Tensor Fourier(const Tensor& x, int dimension, const Spectrum& spectrum,
               const std::string& name = "fourier");

}  // namespace tenon::te::ops

#endif  // TENON_TE_OPS_FOURIER_H_
