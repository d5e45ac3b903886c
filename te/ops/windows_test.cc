#include "tenon/te/ops/windows.h"

#include <string_view>

#include "absl/strings/str_replace.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "tenon/ir/data_type.h"
#include "tenon/te/ops/testing.h"
#include "tenon/te/tensor.h"

namespace tenon::te::ops {
namespace {

using testing::HasSubstr;
using WindowsTest = OperatorTest;

TEST_F(WindowsTest, AConvolutionWithChannelsFirst) {
  const Tensor X = Placeholder({n, 6, 9, 11}, "X");
  const Tensor W = Placeholder({4, 3, 3, 2}, "W");
  const Window window = {
      .strides = {2, 1}, .padding = {1, 2}, .padding_after = 1, .dilations = {1, 3}};
  Expect({X, W}, Convolution(X, W, window, /*groups=*/2), "float32[n, 4, 5, 11]", R"(
for b, o, y, x in T.grid(n, 4, 5, 11):
    Y[b, o, y, x] = 0
    for c, r, s in T.grid(3, 3, 2):
        if 0 <= y * 2 + r - 1 < 9 and 0 <= x + s * 3 - 2 < 11:
            Y[b, o, y, x] += X[b, o // 2 * 3 + c, y * 2 + r - 1, x + s * 3 - 2] * W[o, c, r, s])",
         {0, 1, 3});
}

TEST_F(WindowsTest, AConvolutionWithChannelsLast) {
  const Tensor X = Placeholder({2, n, 5, 3}, kInt8, "X");
  const Tensor W = Placeholder({3, 3, 3, 19}, kInt8, "W");
  Expect({X, W}, Convolution(X, W, {.layout = Layout::kChannelsLast, .padding = 1}, 1, kInt32),
         "int32[2, n, 5, 19]", R"(
for b, y, x, o in T.grid(2, n, 5, 19):
    Y[b, y, x, o] = 0
    for r, s, c in T.grid(3, 3, 3):
        if 1 <= y + r <= n and 1 <= x + s <= 5:
            Y[b, y, x, o] += T.Cast("int32", X[b, y + r - 1, x + s - 1, c]) * T.Cast("int32", W[r, s, c, o]))",
         {0, 1, 7});
}

TEST_F(WindowsTest, ADepthwiseConvolutionOfOneDimension) {
  const Tensor X = Placeholder({1, n, 5}, "X");
  const Tensor W = Placeholder({4, 1, 5}, "W");
  Expect({X, W}, Convolution(X, W, {.layout = Layout::kChannelsLast, .strides = 3}, 5),
         "float32[1, T.max((n - 1) // 3, 0), 5]", R"(
for x, c in T.grid((n - 1) // 3, 5):
    Y[0, x, c] = 0
    for r in range(4): Y[0, x, c] += X[0, x * 3 + r, c] * W[r, 0, c])");
}

TEST_F(WindowsTest, PoolingLeavesThePaddingOut) {
  const Tensor X = Placeholder({2, 3, n, 7}, "X");
  const Window window = {.strides = {1, 2}, .padding = {1, 2}, .dilations = {1, 2}};
  constexpr std::string_view kLoops = R"(
Count = T.alloc_buffer(1)
for b, c, y, x in T.grid(2, 3, n, 4):
    Y[b, c, y, x] = FIRST
    Count[0] = 0
    for r, s in T.grid(3, 3):
        if 1 <= y + r <= n and 1 <= x + s <= 4:
            v = X[b, c, y + r - 1, x * 2 + s * 2 - 2]
            Y[b, c, y, x] = NEXT
            Count[0] += 1
    Y[b, c, y, x] /= DIVISOR)";
  Expect(X, MaxPool(X, 3, window), "float32[2, 3, n, 4]",
         absl::StrReplaceAll(
             kLoops, {{"FIRST", "-9"}, {"NEXT", "T.max(Y[b, c, y, x], v)"}, {"DIVISOR", "1"}}));
  Expect(X, AveragePool(X, 3, window), "float32[2, 3, n, 4]",
         absl::StrReplaceAll(
             kLoops, {{"FIRST", "0"}, {"NEXT", "Y[b, c, y, x] + v"}, {"DIVISOR", "Count[0]"}}));
}

TEST_F(WindowsTest, AMistakeNamesItsStage) {
  const Tensor X = Placeholder({1, 4, 5, 5}, "X");
  EXPECT_THAT(MistakeOf(Convolution(X, Placeholder({3, 2, 1, 1}, "W"), {}, 2)),
              HasSubstr("do not make 2 group(s)"));
  EXPECT_THAT(MistakeOf(Convolution(X, Placeholder({3, 3, 1, 1}, "W"))),
              HasSubstr("do not make 1 group(s)"));
  EXPECT_THAT(MistakeOf(MaxPool(X, 6)), HasSubstr("smaller than the window in dimension 2"));
  EXPECT_EQ(MistakeOf(MaxPool(X, 2, {.strides = 0})),
            "'max_pool': its strides must be from 1 to 2^40");
  EXPECT_EQ(MistakeOf(AveragePool(X, {2, 2, 2})),
            "'average_pool': it has 2 spatial dimension(s), but is given 3 window sizes");
}

}  // namespace
}  // namespace tenon::te::ops
