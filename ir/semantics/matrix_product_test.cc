#include "tenon/ir/semantics/matrix_product.h"

#include <string>
#include <string_view>

#include "absl/strings/str_cat.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "tenon/ir/function.h"
#include "tenon/ir/stmt.h"
#include "tenon/ir/visit.h"
#include "tenon/tests/support.h"

namespace tenon {
namespace {

// C is 2 x 2, inside rows of 3. A is 2 x 2 by rows, and B the same by columns.
constexpr std::string_view kProduct = R"(
def f(C: T.Buffer(6, "int32")):
    A = T.decl_buffer(8, "int8")
    B = T.decl_buffer(8, "uint8")
    for n in range(6): C[n] = 1000
    for n in range(8):
        A[n] = -n
        B[n] = 100 + n
    T.matrix_product((C, 1, 3, 1), (A, 0, 2 * GROUP, GROUP), (B, 0, GROUP, 2 * GROUP), 2, 2, 2, GROUP, CONDITION)
)";

PrimFunc Product(const std::string& group, const std::string& condition = "None") {
  return Func(kProduct, {{"GROUP", group}, {"CONDITION", condition}});
}

TEST(MatrixProductTest, TheInterpreterAddsTheProductInTheTypeOfTheSum) {
  EXPECT_EQ(Interpreted(Product("1")), "1000 899 897 1000 497 487");
}

TEST(MatrixProductTest, AnElementMayBeAGroupOfNumbers) {
  EXPECT_EQ(Interpreted(Product("2")), "1000 386 362 1000 -1238 -1326");
}

TEST(MatrixProductTest, RunsOnlyWhereItsConditionHolds) {
  EXPECT_EQ(Interpreted(Product("1", "False")), "1000 1000 1000 1000 1000 1000");
}

TEST(MatrixProductTest, ATileMustBeInAFlatBufferOfNumbers) {
  for (const char* type : {"(4, 4)", "16, 'int8x4'"}) {
    EXPECT_THAT(
        MessageOf(TryFunc(absl::StrCat(
            "def f(A: T.Buffer(", type,
            ")):\n T.matrix_product((A, 0, 4, 1), (A, 0, 4, 1), (A, 0, 4, 1), 4, 4, 4, 1)"))),
        testing::HasSubstr("a buffer of numbers with one dimension"));
  }
}

TEST(MatrixProductTest, PrintsBackAndExpandsToLoops) {
  const PrimFunc func = Product("2", "True");
  ExpectSameMeaning(func, func);
  EXPECT_FALSE(Contains<MatrixProduct>(ExpandMatrixProducts(func).body));
  ExpectSameMeaning(func, ExpandMatrixProducts(func));
}

}  // namespace
}  // namespace tenon
