#include "tenon/ir/build.h"

#include <vector>

#include "gtest/gtest.h"
#include "tenon/ir/data_type.h"
#include "tenon/ir/expr.h"
#include "tenon/ir/operation.h"

namespace tenon {
namespace {

TEST(BuildTest, FoldsConstantsAndIntegerIdentities) {
  const Var i("i", kInt64);
  EXPECT_EQ(AsInt(CeilDiv(Index(9), 4)), 3);
  EXPECT_EQ(i * 1 + 0, i);
  EXPECT_EQ(And(Expr(), BoolConstant(true)).type(), kBool);
}

TEST(BuildTest, KeepsFloatArithmetic) {
  const Var x("x", kFloat32);
  EXPECT_NE(AsBinary(x * 0, BinaryOp::kMul), nullptr);
  EXPECT_NE(AsBinary(x + 0, BinaryOp::kAdd), nullptr);
}

TEST(BuildTest, OffsetsHonourStrides) {
  const std::vector<Expr> point = {Index(2), Index(3)};
  EXPECT_EQ(AsInt(OffsetOf(Buffer({"A", kInt8, {Index(4), Index(5)}}), point)), 13);
  EXPECT_EQ(
      AsInt(OffsetOf(Buffer({"A", kInt8, {Index(4), Index(5)}, {Index(1), Index(8)}, Index(100)}),
                     point)),
      126);
}

}  // namespace
}  // namespace tenon
