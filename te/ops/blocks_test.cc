#include "tenon/te/ops/blocks.h"

#include "absl/strings/substitute.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "tenon/ir/data_type.h"
#include "tenon/te/compute.h"
#include "tenon/te/ops/elementwise.h"
#include "tenon/te/ops/testing.h"
#include "tenon/te/tensor.h"
#include "tenon/te/testing.h"

namespace tenon::te::ops {
namespace {

using testing::HasSubstr;

class BlocksTest : public OperatorTest {
 protected:
  const Tensor Q = Placeholder({19, 3, 8}, kUInt8, "Q");
  const Tensor S = Placeholder({19, 3}, "S");
  const Tensor Z = Placeholder({19, 3}, kUInt8, "Z");
};

TEST_F(BlocksTest, RoundsEachBlockWithAScaleOfItsOwn) {
  const Tensor matrix = ops::Cast(kFloat32, Constants({1, 5}, {8.0, -2.6, -16.0, 15.9, 0.0}));
  const BlockQuantized blocks = QuantizeBlocks(matrix, 4, 2);
  EXPECT_EQ(ValuesOf({blocks.codes}), "176 240 136");
  EXPECT_EQ(ValuesOf({Dequantize(blocks)}), "8.0 -3.0 -16.0 14.0 -0.0 -0.0");
  EXPECT_EQ(ValuesOf({Take(blocks, Constants({1}, {0}))}), "8.0 -3.0 -16.0 14.0 -0.0 -0.0");
}

TEST_F(BlocksTest, MultipliesByCodesOfAnyWidth) {
  for (const int bits : {2, 4, 8}) {
    const int fields = 8 / bits;
    const Tensor x = Placeholder({n, 24 * fields - 3}, "X");
    Expect({x, Q, S, Z}, Dense(x, {Q, bits, S, Z}), "float32[n, 19]",
           absl::Substitute(R"(
for i, j in T.grid(n, 19):
    Y[i, j] = 0
    for k in range(24 * $1 - 3):
        b = k // (8 * $1)
        code = (T.int32(Q[j, b, k // $1 % 8]) >> T.int32(k % $1 * $0)) & ((1 << $0) - 1)
        Y[i, j] += X[i, k] * (T.float32(code - T.int32(Z[j, b])) * S[j, b]))",
                            bits, fields));
  }
}

TEST_F(BlocksTest, RoundsTheOtherOperandOnlyWhenAsked) {
  const auto floats = [](const Values& values) {
    return ops::Cast(kFloat32, Constants({1, 4}, values));
  };
  const Tensor x = floats({127.0, 2.25, 0.0, 0.0});
  const BlockQuantized weights = QuantizeBlocks(floats({-8.0, 4.0, 1.0, 1.0}), 4, 2);
  EXPECT_EQ(ValuesOf({Dense(x, weights)}), "-1007.0");
  EXPECT_EQ(ValuesOf({Dense(x, weights, Activations::kBytes)}), "-1008.0");
}

TEST_F(BlocksTest, Mistakes) {
  EXPECT_THAT(MistakeOf(Dequantize({Q, 3, S})), HasSubstr("not 3"));
  EXPECT_THAT(MistakeOf(Dequantize({Z, 4, S})), HasSubstr("uint8[rows, blocks, bytes]"));
  EXPECT_THAT(MistakeOf(Dequantize({Q, 4, Placeholder({19}, "X")})),
              HasSubstr("one for each block"));
  EXPECT_THAT(MistakeOf(Dense(Placeholder({n, 32}, "X"), {Q, 4, S})),
              HasSubstr("not the blocks of 16"));
  EXPECT_THAT(MistakeOf(QuantizeBlocks(S, 4, 3).codes), HasSubstr("whole bytes"));
}

}  // namespace
}  // namespace tenon::te::ops
