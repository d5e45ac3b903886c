#include "tenon/ir/scalar.h"

#include <cmath>
#include <cstdint>

#include "gtest/gtest.h"
#include "tenon/ir/data_type.h"

namespace tenon {
namespace {

TEST(ScalarTest, FloatToIntegerTruncatesAndSaturates) {
  EXPECT_EQ(Scalar::FromDouble(kInt8, -2.9).ToInt(), -2);
  EXPECT_EQ(Scalar::FromDouble(kInt8, 300).ToInt(), 127);
  EXPECT_EQ(Scalar::FromDouble(kUInt8, -3).ToInt(), 0);
  EXPECT_EQ(Scalar::FromDouble(kInt64, NAN).ToInt(), 0);
  EXPECT_EQ(Scalar::FromDouble(kUInt64, INFINITY).bits(), UINT64_MAX);
}

TEST(ScalarTest, IntegersWrapAndBoolsTestForZero) {
  EXPECT_EQ(Scalar::FromInt(kInt8, 200).ToInt(), -56);
  EXPECT_EQ(Scalar::FromInt(kBool, 256).ToInt(), 1);
  EXPECT_EQ(Scalar::FromDouble(kBool, NAN).ToInt(), 1);
}

TEST(ScalarTest, NarrowingRoundsOnce) {
  EXPECT_EQ(Scalar::FromDouble(kFloat16, 1 + 0x1p-11 + 0x1p-40).ToDouble(), 1.0009765625);
  EXPECT_EQ(Scalar::FromDouble(kFloat16, 1 + 0x1p-11).ToDouble(), 1);
  EXPECT_EQ(Scalar::FromInt(kBFloat16, (int64_t{257} << 54) + 1).ToDouble(), 258 * 0x1p54);
  EXPECT_EQ(Scalar::FromDouble(kFloat16, 65520).ToDouble(), INFINITY);
}

TEST(ScalarTest, EverySixteenBitFloatSurvivesADoubleAndItsText) {
  for (const DataType type : {kFloat16, kBFloat16}) {
    for (uint64_t bits = 0; bits < 0x10000; ++bits) {
      const Scalar value = Scalar::FromBits(type, bits);
      if (std::isnan(value.ToDouble())) continue;
      ASSERT_EQ(Scalar::FromDouble(type, value.ToDouble()).bits(), bits);
      ASSERT_EQ(Scalar::FromDouble(type, std::strtod(value.ToString().c_str(), nullptr)).bits(),
                bits);
    }
  }
}

TEST(ScalarTest, KnowsTheFiniteExtremes) {
  EXPECT_EQ(Scalar::Lowest(kFloat16).ToDouble(), -65504);
  EXPECT_EQ(Scalar::FromBits(kFloat16, 1).ToDouble(), 0x1p-24);
  EXPECT_EQ(Scalar::Lowest(kInt16).ToInt(), -32768);
  EXPECT_EQ(Scalar::Highest(kUInt32).ToInt(), 4294967295);
}

}  // namespace
}  // namespace tenon
