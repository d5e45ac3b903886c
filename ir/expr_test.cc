#include "tenon/ir/expr.h"

#include "gtest/gtest.h"
#include "tenon/ir/data_type.h"
#include "tenon/ir/operation.h"

namespace tenon {
namespace {

TEST(ExprTest, TypesFollowFromOperands) {
  const Var i("i", kInt32);
  const Expr lanes(Ramp{i, i, 4});
  const Buffer buffer({"A", kFloat16, {i}});
  EXPECT_EQ(Expr(Binary{BinaryOp::kLt, lanes, lanes}).type(), kBool.with_lanes(4));
  EXPECT_EQ(Expr(BufferLoad{buffer, {lanes}}).type(), kFloat16.with_lanes(4));
  EXPECT_EQ(Expr(Shuffle{{lanes}, {3}}).type(), kInt32);
}

TEST(ExprTest, VariablesOfOneNameDiffer) {
  const Var x("x", kInt32);
  EXPECT_NE(x, Var("x", kInt32));
  EXPECT_EQ(Var::From(x), x);
}

TEST(Expr, MixedTypesBreakAnInvariant) {
  EXPECT_THAT([] { return Expr(Binary{BinaryOp::kAdd, Var("x", kInt32), Var("y", kInt64)}); },
              testing::ThrowsMessage<std::logic_error>("int32 meets int64"));
}

}  // namespace
}  // namespace tenon
