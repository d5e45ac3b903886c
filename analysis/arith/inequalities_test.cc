#include "tenon/analysis/arith/inequalities.h"

#include <vector>

#include "gtest/gtest.h"
#include "tenon/analysis/arith/affine_form.h"
#include "tenon/ir/data_type.h"
#include "tenon/ir/expr.h"

namespace tenon {
namespace {

bool AreContradictory(const std::vector<AffineForm>& nonnegative) {
  return InequalitySolver().AreContradictory(nonnegative);
}

TEST(InequalitiesTest, RulesOutBothSidesOfAChoice) {
  const AffineForm x(Var("x", kInt64));
  const InequalitySolver::Choice outside[] = {{x + -10, x * -1 + -1}};
  InequalitySolver solver;
  EXPECT_TRUE(solver.AreContradictory({x, x * -1 + 9}, outside));
  EXPECT_FALSE(solver.AreContradictory({x, x * -1 + 10}, outside));
  EXPECT_FALSE(solver.AreContradictory({x, x * -1 + 9}));
}

TEST(InequalitiesTest, GivesUpOnceItHasUsedItsAllowance) {
  const AffineForm x(Var("x", kInt64));
  InequalitySolver solver;

  solver.Allow(1, /*most_saved=*/1);
  EXPECT_TRUE(solver.AreContradictory({x + -2, x * -1}));
  EXPECT_FALSE(solver.AreContradictory({x + -3, x * -1}));
  solver.Allow(1000, /*most_saved=*/1000);
  EXPECT_TRUE(solver.AreContradictory({x + -3, x * -1}));
}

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
