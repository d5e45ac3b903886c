#ifndef TENON_TESTS_BLOCK_PRODUCTS_H_
#define TENON_TESTS_BLOCK_PRODUCTS_H_

#include <cstdint>

#include "tenon/ir/function.h"
#include "tenon/te/ops/blocks.h"

namespace tenon {

// A product of any number of rows, `n`, by made-up constant weights that are quantized in blocks of
// 32. Its floats are small whole numbers, so that no order of summing rounds.
PrimFunc BlockProduct(int bits, te::ops::Activations activations, int64_t columns = 75,
                      int64_t blocks = 3);

}  // namespace tenon

#endif  // TENON_TESTS_BLOCK_PRODUCTS_H_
