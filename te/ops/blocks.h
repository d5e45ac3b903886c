#ifndef TENON_TE_OPS_BLOCKS_H_
#define TENON_TE_OPS_BLOCKS_H_

#include <cstdint>
#include <optional>
#include <string>

#include "tenon/te/tensor.h"

namespace tenon::te::ops {

// A matrix whose rows are quantized in blocks. A code q stands for (q - zero) * scale, with the
// scale and the zero of its block.
struct BlockQuantized {
  Tensor codes;   // uint8[rows, blocks, bytes], as PackBits gives them.
  int bits = 4;   // Of a code: 1, 2, 4 or 8.
  Tensor scales;  // Floats, [rows, blocks].
  // Integers or floats, [rows, blocks]. By default each is the middle code, such as 8 for 4 bits.
  std::optional<Tensor> zeros;
};

// Rounds a matrix of floats to the nearest codes round the default zero, with the element of
// largest size in each block kept exactly as the least code. Zeros fill up the last block of a row.
BlockQuantized QuantizeBlocks(const Tensor& matrix, int bits, int64_t block_size,
                              const std::string& name = "quantize_blocks");

// The floats that it stands for, as [rows, blocks * block size].
Tensor Dequantize(const BlockQuantized& matrix, const std::string& name = "dequantize");

// Some of those rows, as for embeddings. An index that is out of bounds is a run-time error.
Tensor Take(const BlockQuantized& matrix, const Tensor& indices, const std::string& name = "take");

// Whether a product may round its other operand to int8, with a scale for each block. That moves a
// result by about a hundredth of its size, and lets the machine's dot products of bytes do the
// work.
enum class Activations : uint8_t { kAsGiven, kBytes };

// [..., k] by the transpose of the matrix, whose last block may reach past k. The codes are never
// stored as floats.
Tensor Dense(const Tensor& x, const BlockQuantized& weights,
             Activations activations = Activations::kAsGiven, const std::string& name = "dense");

}  // namespace tenon::te::ops

#endif  // TENON_TE_OPS_BLOCKS_H_
