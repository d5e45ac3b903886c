#include "tenon/ir/equality.h"

#include <string_view>

#include "absl/strings/str_cat.h"
#include "gtest/gtest.h"
#include "tenon/ir/build.h"
#include "tenon/ir/data_type.h"
#include "tenon/ir/expr.h"
#include "tenon/ir/function.h"
#include "tenon/tests/support.h"

namespace tenon {
namespace {

PrimFunc Copy(std::string_view loops, std::string_view store) {
  return Func(absl::StrCat("def f(A: T.Buffer((4, 4)), B: T.Buffer((4, 4))):\n  for ", loops,
                           " in T.grid(4, 4):\n    ", store));
}

TEST(EqualityTest, IgnoresNames) {
  const PrimFunc a = Copy("i, j", "A[i, j] = B[j, i]");
  const PrimFunc b = Copy("x, y", "A[x, y] = B[y, x]");
  EXPECT_TRUE(StructurallyEqual(a, b));
  EXPECT_EQ(StructuralHash(a), StructuralHash(b));
}

TEST(EqualityTest, TellsDefinitionsApart) {
  const PrimFunc a = Copy("i, j", "A[i, j] = B[j, i]");
  for (const char* other : {"A[i, j] = B[i, j]", "B[i, j] = A[j, i]", "A[i, j] = B[j, j]"}) {
    EXPECT_FALSE(StructurallyEqual(a, Copy("i, j", other))) << other;
    EXPECT_NE(StructuralHash(a), StructuralHash(Copy("i, j", other))) << other;
  }
}

TEST(EqualityTest, FreeVariablesMustBeIdentical) {
  const Var x("x", kInt32);
  EXPECT_TRUE(StructurallyEqual(x + 1, x + 1));
  EXPECT_FALSE(StructurallyEqual(x + 1, Var("x", kInt32) + 1));
}

TEST(EqualityTest, ComparesFloatsByTheirBits) {
  EXPECT_TRUE(StructurallyEqual(FloatConstant(kFloat32, NAN), FloatConstant(kFloat32, NAN)));
  EXPECT_FALSE(StructurallyEqual(FloatConstant(kFloat32, 0.0), FloatConstant(kFloat32, -0.0)));
}

}  // namespace
}  // namespace tenon
