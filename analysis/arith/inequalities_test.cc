#include "tenon/analysis/arith/inequalities.h"

#include "gtest/gtest.h"
#include "tenon/analysis/arith/affine_form.h"
#include "tenon/ir/data_type.h"
#include "tenon/ir/expr.h"

namespace tenon {
namespace {

TEST(InequalitiesTest, ChainsThroughUnknowns) {
  const AffineForm x(Var("x", kInt64));
  const AffineForm y(Var("y", kInt64));
  const AffineForm z(Var("z", kInt64));
  EXPECT_TRUE(AreContradictory({y - x, z - y, x - z + -1}));
  EXPECT_FALSE(AreContradictory({y - x, z - y, x - z}));
}

TEST(InequalitiesTest, RoundsToTheIntegers) {
  const AffineForm x(Var("x", kInt64));
  EXPECT_TRUE(AreContradictory({x * 8 + -1, x * -8 + 7}));
  EXPECT_FALSE(AreContradictory({x * 8 + -1, x * -8 + 8}));
}

}  // namespace
}  // namespace tenon
