#include "tenon/ir/operation.h"

#include <cstdint>
#include <optional>

#include "gtest/gtest.h"
#include "tenon/ir/data_type.h"
#include "tenon/ir/scalar.h"

namespace tenon {
namespace {

int64_t OnInts(BinaryOp op, DataType type, int64_t a, int64_t b) {
  return Compute(op, Scalar::FromInt(type, a), Scalar::FromInt(type, b)).ToInt();
}

TEST(OperationTest, DivisionNeverTraps) {
  for (const BinaryOp op :
       {BinaryOp::kDiv, BinaryOp::kMod, BinaryOp::kFloorDiv, BinaryOp::kFloorMod}) {
    EXPECT_EQ(OnInts(op, kInt64, 7, 0), 0);
  }
  EXPECT_EQ(OnInts(BinaryOp::kFloorDiv, kInt64, INT64_MIN, -1), INT64_MIN);
}

TEST(OperationTest, FloorDivisionIsEuclideanForEveryInt8) {
  for (int a = -128; a < 128; ++a) {
    for (int b = 1; b < 128; ++b) {
      const int64_t rest = OnInts(BinaryOp::kFloorMod, kInt8, a, b);
      ASSERT_TRUE(rest >= 0 && rest < b);
      ASSERT_EQ(OnInts(BinaryOp::kFloorDiv, kInt8, a, b) * b + rest, a);
    }
  }
}

TEST(OperationTest, UnsignedValuesCompareAsUnsigned) {
  EXPECT_EQ(OnInts(BinaryOp::kLt, kUInt64, 1, -1), 1);
}

TEST(OperationTest, FindsIntrinsicsByName) {
  EXPECT_EQ(FindIntrinsic("erf"), Intrinsic::kErf);
  EXPECT_EQ(FindIntrinsic("erfc"), std::nullopt);
}

}  // namespace
}  // namespace tenon
