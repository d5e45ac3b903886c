#include "tenon/te/overwrite.h"

#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "tenon/ir/data_type.h"
#include "tenon/te/tensor.h"
#include "tenon/te/testing.h"
#include "tenon/te/value.h"
#include "tenon/tests/support.h"

namespace tenon::te {
namespace {

using testing::HasSubstr;

using OverwriteTest = TeTest;

TEST_F(OverwriteTest, ReplacesRowsAlongAnyDimension) {
  const Tensor base = Constants({2, 3}, {1, 2, 3, 4, 5, 6});
  EXPECT_EQ(ValuesOf({Overwrite(base, Constants({1, 3}, {7, 8, 9}), 0, 1)}), "1 2 3 7 8 9");
  EXPECT_EQ(ValuesOf({Overwrite(base, Constants({2, 1}, {7, 8}), -1, 2)}), "1 2 7 4 5 8");
  const auto start = [](const Indices& leading) { return leading[0]; };
  EXPECT_EQ(ValuesOf({Overwrite(base, Constants({2, 1}, {7, 8}), 1, start)}), "7 2 3 4 8 6");
}

TEST_F(OverwriteTest, LeavesABaseThatIsNoStateAsItWas) {
  const Tensor base = Placeholder({20, 3}, "B");
  const Tensor rows = Placeholder({4, 3}, "R");
  ExpectSameAs(R"(
def f(B: T.Buffer((20, 3)), R: T.Buffer((4, 3)), Y: T.Buffer((20, 3))):
    for i, j in T.grid(20, 3): Y[i, j] = B[i, j]
    for i, j in T.grid(4, 3): Y[i + 5, j] = R[i, j])",
               {base, rows, Overwrite(base, rows, 0, 5)});
}

TEST_F(OverwriteTest, RefusesRowsOfAnotherShapeOrType) {
  const Tensor base = Placeholder({8, 3}, "B");
  for (const Tensor& rows :
       {Placeholder({2, 4}, "X"), Placeholder({3}, "X"), Placeholder({2, 3}, kInt32, "X")})
    EXPECT_THAT(MessageOf(Overwrite(base, rows, 0, 0).status()), HasSubstr("not rows of"));
  EXPECT_THAT(MessageOf(Overwrite(base, base, 2, 0).status()), HasSubstr("no dimension 2"));
}

}  // namespace
}  // namespace tenon::te
