#include "tenon/transforms/program/merge_dimensions.h"

#include <string>
#include <string_view>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "gtest/gtest.h"
#include "tenon/ir/build.h"
#include "tenon/ir/expr.h"
#include "tenon/ir/function.h"
#include "tenon/tests/support.h"

namespace tenon {
namespace {

// The shape of the first argument afterwards.
std::string Merged(std::string_view body) {
  const PrimFunc before = WideFunc(
      absl::StrCat("def f(X: T.Buffer((2, 3, 3)), B: T.Buffer(2), Y: T.Buffer((2, 3, 3))):\n"
                   " A = T.alloc_buffer((2, 3, 3))\n for c, y, x in T.grid(2, 3, 3): A[c, y, x] = "
                   "X[c, y, x] * 2\n"
                   " for c, y, x in T.grid(2, 3, 3): ",
                   body));
  const PrimFunc after = MergeDimensions(before);
  EXPECT_EQ(Interpreted(after), Interpreted(before));
  return absl::StrJoin(after.params[0].buffer->shape, " ",
                       [](std::string* out, const Expr& extent) {
                         absl::StrAppend(out, AsInt(extent).value_or(-1));
                       });
}

TEST(MergeDimensionsTest, MergesWhatEveryStatementGoesThroughTogether) {
  EXPECT_EQ(Merged("Y[c, y, x] = A[c, y, x] + B[c]"), "2 1 9");
  EXPECT_EQ(Merged("B[c] += A[c, y, x]"), "2 1 9");
  EXPECT_EQ(Merged("Y[c, y, x] = A[c, y, x]"), "1 1 18");
}

TEST(MergeDimensionsTest, SeesThroughAWindowOfOneElement) {
  EXPECT_EQ(Merged("\n  for r, s in T.grid(1, 1): Y[c, y, x] = A[c, y + r, x + s] + B[c]"),
            "2 1 9");
  EXPECT_EQ(Merged("\n  for r in range(2): Y[c, y, x] += A[c, y, (x + r) % 3] + B[c]"), "2 3 3");
}

TEST(MergeDimensionsTest, LeavesWhatAnyStatementTellsApart) {
  EXPECT_EQ(Merged("Y[c, y, x] = A[c, x, y] + B[c]"), "2 3 3");
  EXPECT_EQ(Merged("Y[c, y, x] = A[c, y, x] + B[c] * x"), "2 3 3");
  EXPECT_EQ(Merged("Y[c, y, x] = A[c, y, x] + A[c, 0, 1]"), "2 3 3");
}

}  // namespace
}  // namespace tenon
