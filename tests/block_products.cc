#include "tenon/tests/block_products.h"

#include <cstdint>
#include <random>
#include <string>
#include <utility>

#include "tenon/ir/data_type.h"
#include "tenon/ir/expr.h"
#include "tenon/ir/function.h"
#include "tenon/te/compute.h"
#include "tenon/te/lower.h"
#include "tenon/te/ops/blocks.h"
#include "tenon/te/ops/elementwise.h"
#include "tenon/te/tensor.h"
#include "tenon/te/value.h"
#include "tenon/tests/support.h"

namespace tenon {

PrimFunc BlockProduct(int bits, te::ops::Activations activations, int64_t columns, int64_t blocks) {
  std::string codes(columns * blocks * 4 * bits, '\0');
  std::minstd_rand random(bits);
  for (char& byte : codes) byte = static_cast<char>(random());
  // The first column has the largest sums that there can be.
  codes.replace(0, blocks * 4 * bits, blocks * 4 * bits, '\xFF');
  const te::ops::BlockQuantized weights{
      te::ConstantTensor({columns, blocks, 4 * bits}, kUInt8, Table(std::move(codes)), "codes"),
      bits, te::Compute({columns, blocks}, [](const te::Value& j, const te::Value& b) {
        return te::Cast(kFloat32, (j + b) % 5 - 2);
      })};
  const te::Tensor x = te::Placeholder({te::Size("n"), blocks * 32}, kInt8, "x");
  // Each block has a 127, so that its bytes stand for themselves.
  const te::Tensor floats = te::Compute(x.shape(), [&](const te::Value& i, const te::Value& k) {
    return te::Cast(kFloat32, te::Select(k % 32 == 0 || k < 32, 127, te::Max(x(i, k), -127)));
  });
  return Must(te::Lower({x, te::ops::Dense(floats, weights, activations)}, "product"));
}

}  // namespace tenon
