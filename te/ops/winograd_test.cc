#include "tenon/te/ops/winograd.h"

#include <cstdint>

#include "gtest/gtest.h"
#include "tenon/ir/data_type.h"
#include "tenon/te/compute.h"
#include "tenon/te/ops/elementwise.h"
#include "tenon/te/ops/windows.h"
#include "tenon/te/tensor.h"
#include "tenon/te/testing.h"

namespace tenon::te::ops {
namespace {

// Small whole numbers, whose convolution is exact.
Tensor Pattern(const Shape& shape) {
  return Compute(shape, [](const Indices& i) {
    return te::Cast(kFloat32, (i[0] * 5 + i[1] * 3 + i[2] * i[2] + i[3] * 7) % 11 - 5);
  });
}

TEST(WinogradTest, BothTilesGiveTheConvolutionAlsoPastTheLastWholeOne) {
  const Tensor x = Pattern({2, 3, 7, 10});
  const Tensor weights = Pattern({2, 3, 3, 3});
  for (const Window& window :
       {Window{.padding = 1}, Window(), Window{.padding = {0, 2}, .padding_after = {3, 1}}}) {
    const auto rounded = [](const Tensor& y) {
      return ValuesOf(
          {Apply(y, [](const Value& each) { return te::Cast(kInt32, te::Round(each * 100)); })});
    };
    for (const int tile : {2, 4})
      EXPECT_EQ(rounded(WinogradConvolution(x, weights, window, tile)),
                rounded(Convolution(x, weights, window)));
  }
}

TEST(WinogradTest, ALargerMapTakesALargerTile) {
  const auto best = [](int64_t channels, int64_t side, const Window& window = {.padding = 1}) {
    return BestWinogradTile(Placeholder({1, channels, side, side}, "x"),
                            Placeholder({256, channels, 3, 3}, "w"), window);
  };
  EXPECT_EQ(best(256, 28), 4);
  EXPECT_EQ(best(256, 7), 2);
  EXPECT_EQ(best(256, 3), 0);
  EXPECT_EQ(best(3, 224), 0);
  EXPECT_EQ(best(256, 28, {.strides = 2}), 0);
}

}  // namespace
}  // namespace tenon::te::ops
