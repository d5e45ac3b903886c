// Small networks, compiled with every rewrite and layout, must give what the interpreter gets for
// them as they are written.

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/substitute.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "tenon/driver/call.h"
#include "tenon/driver/compile.h"
#include "tenon/ir/function.h"
#include "tenon/ir/interpreter/interpreter.h"
#include "tenon/ir/script/printer.h"
#include "tenon/runtime/context.h"
#include "tenon/tests/models.h"
#include "tenon/tests/support.h"

namespace tenon::graph {
namespace {

using testing::HasSubstr;

// An initializer with numbers that follow no short pattern.
std::string Weights(std::string_view type, std::string_view name, const std::vector<int>& shape) {
  std::vector<double> values(absl::c_accumulate(shape, 1, std::multiplies<>()));
  for (size_t n = 0; n < values.size(); ++n)
    values[n] =
        (static_cast<int>((n * n * 7 + n * 13) % 251) - 125) / (type == "float" ? 1024.0 : 1);
  return absl::Substitute("$0[$1] $2 = {$3}", type, absl::StrJoin(shape, ", "), name,
                          absl::StrJoin(values, ", "));
}

// Returns the script of the imported function. `tolerance` is a share of the largest result.
std::string ExpectRight(std::string_view text, double tolerance = 1e-5) {
  const PrimFunc plain = Must(ImportText(text, {.strict_fp = true}));
  const PrimFunc func = Must(ImportText(text));
  CallData expected = Must(CallData::Prepare(plain, {}, /*seed=*/1));
  CallData actual = Must(CallData::Prepare(func, {}, /*seed=*/1));
  EXPECT_EQ(MessageOf(Interpret(plain, expected.Arguments())), "ok");
  const ContextPtr context(TenonContextCreate(2));
  EXPECT_EQ(
      MessageOf(Must(Compile(func, Must(HostOptions()))).Run(actual.Arguments(), context.get())),
      "ok");
  double largest = 0;
  int64_t wrong = 0;
  for (int64_t i = 0; i < expected.tensor(1).size(); ++i)
    largest = std::max(largest, std::abs(expected.tensor(1).Get(i).ToDouble()));
  for (int64_t i = 0; i < expected.tensor(1).size(); ++i)
    wrong += !(std::abs(actual.tensor(1).Get(i).ToDouble() -
                        expected.tensor(1).Get(i).ToDouble()) <= tolerance * largest);
  EXPECT_GT(largest, 0);
  EXPECT_EQ(wrong, 0);
  return ToScript(func.body);
}

TEST(LayersTest, AResidualBlockWithWinogradsConvolutions) {
  EXPECT_THAT(ExpectRight(absl::Substitute(R"(
    g (float[1, 3, 26, 30] x) => (y) <$0, $1, $2> {
      a = Conv<pads = [1, 1, 1, 1]>(x, first, bias)
      p = MaxPool<kernel_shape = [3, 3], strides = [2, 2], pads = [1, 1, 1, 1]>(a)
      b = Conv<pads = [1, 1, 1, 1]>(p, w, bias)
      r = Relu(b)
      c = Conv<pads = [1, 1, 1, 1]>(r, w)
      y = Add(c, p)
    })",
                                           Weights("float", "first", {24, 3, 3, 3}),
                                           Weights("float", "w", {24, 24, 3, 3}),
                                           Weights("float", "bias", {24}))),
              HasSubstr("c_tiles"));
}

TEST(LayersTest, ChannelsLastGoThroughEveryKindOfOperatorWithASymbolicBatch) {
  ExpectRight(absl::Substitute(
      R"(
    g (float[n, 16, 8, 9] x) => (y)
    <$0, $1, $2, $3, float[4] twice = {1, 1, 2, 2}, int64[1] from = {4}, int64[1] to = {20}, int64[1] one = {1}> {
      a = Conv(x, point)
      d = Conv<group = 16, pads = [2, 2, 2, 2], strides = [2, 2]>(a, depthwise)
      m = GlobalAveragePool(d)
      e = Conv(m, point)
      s = Mul(d, e)
      j = Concat<axis = 1>(s, d)
      h = Slice(j, from, to, one)
      k = Conv<group = 4>(h, grouped)
      u = Resize<mode = "linear">(k, , twice)
      v = ConvTranspose<strides = [2, 2]>(k, widening)
      z = Add(u, v)
      t = Transpose<perm = [0, 2, 3, 1]>(z)
      y = Softmax(t)
    })",
      Weights("float", "point", {16, 16, 1, 1}), Weights("float", "depthwise", {16, 1, 5, 5}),
      Weights("float", "grouped", {16, 4, 1, 1}), Weights("float", "widening", {16, 16, 2, 2})));
}

TEST(LayersTest, AGroupedConvolutionBetweenPointwiseOnes) {
  for (const int stride : {1, 2}) {
    ExpectRight(absl::Substitute(R"(
      g (float[1, 16, 7, 9] x) => (y) <$0, $1, $2> {
        a = Conv(x, expanding)
        b = Conv<group = 3, pads = [1, 1, 1, 1], strides = [$3, $3]>(a, grouped)
        r = Relu(b)
        y = Conv(r, projecting)
      })",
                                 Weights("float", "expanding", {39, 16, 1, 1}),
                                 Weights("float", "grouped", {60, 13, 3, 3}),
                                 Weights("float", "projecting", {16, 60, 1, 1}), stride));
  }
}

TEST(LayersTest, AttentionIsNormalizedAfterItsSecondProduct) {
  EXPECT_THAT(ExpectRight(R"(
    g (float[2, 40, 8] x) => (y) {
      k = Transpose<perm = [0, 2, 1]>(x)
      s = MatMul(x, k)
      p = Softmax(s)
      y = MatMul(p, x)
    })"),
              HasSubstr("y_sums"));
}

TEST(LayersTest, ProductsOfDequantizedBytesAreDoneInIntegers) {
  for (const auto& [type, zero] : {std::pair("int8", -20), {"uint8", 100}}) {
    const auto quantized = [&](std::string_view shape, std::string_view weights, int axis,
                               std::string_view product) {
      return ExpectRight(absl::Substitute(R"(
        g (float[$0] x) => (y) <$1, $2, $3, float s = {0.01}, $4 z = {$5}> {
          q = QuantizeLinear(x, s, z)
          d = DequantizeLinear(q, s, z)
          v = DequantizeLinear<axis = $6>(w, scales)
          y = $7
        })",
                                          shape, weights, Weights("float", "scales", {20}),
                                          Weights("float", "bias", {20}), type, zero, axis,
                                          product));
    };
    EXPECT_THAT(quantized("2, 13, 7, 6", Weights("int8", "w", {20, 13, 3, 3}), 0,
                          "Conv<pads = [1, 0, 2, 1]>(d, v, bias)"),
                HasSubstr("y_totals"));
    EXPECT_THAT(quantized("1, 20, 7, 6", Weights("int8", "w", {20, 1, 3, 3}), 0,
                          "Conv<group = 20, pads = [1, 1, 1, 1]>(d, v)"),
                HasSubstr("y_totals"));
    EXPECT_THAT(
        quantized("9, 33", Weights("int8", "w", {20, 33}), 0, "Gemm<transB = 1>(d, v, bias)"),
        HasSubstr("y_products"));
    EXPECT_THAT(quantized("2, 9, 33", Weights("int8", "w", {33, 20}), 1, "MatMul(d, v)"),
                HasSubstr("y_products"));
    EXPECT_THAT(quantized("33", Weights("int8", "w", {33, 20}), 1, "MatMul(d, v)"),
                HasSubstr("y_products"));
    // Scales along the sum cannot move out of it.
    EXPECT_THAT(quantized("9, 20", Weights("int8", "w", {20, 20}), 0, "MatMul(d, v)"),
                testing::Not(HasSubstr("y_products")));
  }
}

}  // namespace
}  // namespace tenon::graph
