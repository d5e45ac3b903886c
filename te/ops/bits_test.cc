#include "tenon/te/ops/bits.h"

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

using BitsTest = OperatorTest;

TEST_F(BitsTest, ReinterpretsWithTheLeastSignificantPartFirst) {
  const Tensor one = ops::Cast(kFloat32, Constants({1}, {1.0}));
  EXPECT_EQ(ValuesOf({Reinterpret(one, kInt32)}), "1065353216");
  EXPECT_EQ(ValuesOf({Reinterpret(one, kUInt8)}), "0 0 128 63");
  EXPECT_EQ(ValuesOf({Reinterpret(Reinterpret(one, kInt8), kFloat32)}), "1.0");
  const Tensor x = Placeholder({n, 6}, kInt8, "X");
  Expect({x}, Reinterpret(x, kInt16), "int16[n, 3]", R"(
for i, j in T.grid(n, 3):
    Y[i, j] = T.int16(T.int32(X[i, 2 * j + 1]) * 256 + T.int32(X[i, 2 * j]) % 256))");
}

TEST_F(BitsTest, PacksAndUnpacksFields) {
  const Tensor fields = Constants({3}, {1, -1, 18});
  EXPECT_EQ(ValuesOf({PackBits(fields, 4)}), "241 2");
  EXPECT_EQ(ValuesOf({UnpackBits(PackBits(fields, 2), 2)}), "1 3 2 0");
  const Tensor x = Placeholder({n, 21}, kUInt8, "X");
  for (const int bits : {1, 2, 4, 8}) {
    Expect({x}, PackBits(UnpackBits(x, bits), bits), "uint8[n, 21]",
           "for i, j in T.grid(n, 21): Y[i, j] = X[i, j]");
  }
}

TEST_F(BitsTest, Mistakes) {
  EXPECT_THAT(MistakeOf(Reinterpret(Placeholder({n}, kUInt8, "X"), kInt32)),
              HasSubstr("whole elements"));
  EXPECT_THAT(MistakeOf(Reinterpret(Placeholder({4}, kBool, "X"), kUInt8)),
              HasSubstr("reinterpret"));
  EXPECT_THAT(MistakeOf(UnpackBits(Placeholder({4}, kUInt8, "X"), 3)), HasSubstr("not 3"));
  EXPECT_THAT(MistakeOf(UnpackBits(Placeholder({4}, "X"), 4)), HasSubstr("must be uint8"));
  EXPECT_THAT(MistakeOf(PackBits(Placeholder({4}, "X"), 4)), HasSubstr("must hold integers"));
}

}  // namespace
}  // namespace tenon::te::ops
