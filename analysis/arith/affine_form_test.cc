#include "tenon/analysis/arith/affine_form.h"

#include <cstdint>

#include "gtest/gtest.h"
#include "tenon/ir/build.h"
#include "tenon/ir/data_type.h"
#include "tenon/ir/expr.h"
#include "tenon/ir/script/printer.h"

namespace tenon {
namespace {

TEST(AffineFormTest, MergesEqualAtoms) {
  const Var x("x", kInt64);
  const Var y("y", kInt64);
  const AffineForm form =
      AffineForm(x * y) - AffineForm(y) + AffineForm(x) * 8 - AffineForm(x * y) + -3;
  EXPECT_EQ(ToScript(form.ToExpr(kInt64)), "x * 8 - y - 3");
  const auto [quotient, rest] = form.DivideBy(4);
  EXPECT_EQ(ToScript(quotient.ToExpr(kInt64)), "x * 2 - 1");
  EXPECT_EQ(ToScript(rest.ToExpr(kInt64)), "1 - y");
}

TEST(AffineFormTest, KnowsWhenItHasOverflowed) {
  EXPECT_FALSE((AffineForm(Var("x", kInt64)) * (int64_t{1} << 40) * (int64_t{1} << 40)).valid());
}

}  // namespace
}  // namespace tenon
