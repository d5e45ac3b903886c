#include "tenon/ir/dot_product.h"

#include "gtest/gtest.h"

namespace tenon {
namespace {

TEST(DotProductTest, IsKnownAgain) {
  for (const DataType factor : {kInt8.with_lanes(16), kInt16.with_lanes(8)}) {
    const DotProduct dot{Var("sum", kInt32.with_lanes(4)), Var("a", factor), Var("b", factor)};
    EXPECT_EQ(DotProduct::Match(dot.ToExpr()).value_or(DotProduct()).b, dot.b);
  }
}

TEST(DotProductTest, AnotherSumOfTheProductsIsNone) {
  const Var bytes("a", kInt8.with_lanes(4));
  Binary sum = *DotProduct{Var("sum", kInt32), bytes, bytes}.ToExpr().As<Binary>();
  Let let = *sum.b.As<Let>();
  let.body = let.body.As<Binary>()->a;
  sum.b = Expr(let);
  EXPECT_FALSE(DotProduct::Match(Expr(sum)));
}

}  // namespace
}  // namespace tenon
