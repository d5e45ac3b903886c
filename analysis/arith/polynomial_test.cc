#include "tenon/analysis/arith/polynomial.h"

#include "gtest/gtest.h"
#include "tenon/ir/build.h"
#include "tenon/ir/data_type.h"
#include "tenon/ir/expr.h"

namespace tenon {
namespace {

TEST(PolynomialTest, MultipliesOutProductsOfSizes) {
  const Var m("m", kInt64);
  const Var n("n", kInt64);
  EXPECT_TRUE(AreSamePolynomial((m + 1) * (n * 3), n * 3 + n * m * 3));
  EXPECT_FALSE(AreSamePolynomial((m + 1) * n, m * n + m));
  EXPECT_FALSE(AreSamePolynomial(FloorDiv(m, Index(2)) * 2, m));
}

}  // namespace
}  // namespace tenon
