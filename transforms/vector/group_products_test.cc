#include "tenon/transforms/vector/group_products.h"

#include <cstddef>
#include <string_view>

#include "absl/strings/substitute.h"
#include "gtest/gtest.h"
#include "tenon/ir/function.h"
#include "tenon/ir/stmt.h"
#include "tenon/ir/visit.h"
#include "tenon/tests/support.h"
#include "tenon/transforms/lower/unroll_loops.h"
#include "tenon/transforms/normalize/simplify.h"
#include "tenon/transforms/vector/vectorize_loops.h"

namespace tenon {
namespace {

size_t StoresAfter(std::string_view a, std::string_view b, std::string_view type = "int16") {
  const PrimFunc func =
      SimplifyFunction(UnrollLoops(VectorizeLoops(WideFunc(absl::Substitute(R"(
def f(A: T.Buffer(64, "$2"), B: T.Buffer(64, "$2"), C: T.Buffer(8, "int32")):
    for k in T.unroll(4):
        for j in T.vectorized(8):
            C[j] += T.Cast("int32", A[$0]) * T.Cast("int32", B[$1])
)",
                                                                            a, b, type)))));
  const PrimFunc paired = GroupProducts(func);
  ExpectSameMeaning(func, paired);
  return StatementsOf(paired.body).size();
}

TEST(GroupProductsTest, JoinsStepsWhoseFactorsAreNeighbours) {
  EXPECT_EQ(StoresAfter("k", "k // 2 * 16 + j * 2 + k % 2"), 2);
  EXPECT_EQ(StoresAfter("j * 2 + k", "j * 2 + k + 5"), 2);
  EXPECT_EQ(StoresAfter("k", "j * 4 + k", "int8"), 1);
}

TEST(GroupProductsTest, LeavesOtherStepsApart) {
  EXPECT_EQ(StoresAfter("k * 2", "j * 2 + k"), 4);
  EXPECT_EQ(StoresAfter("k", "k * 8 + j"), 4);
  EXPECT_EQ(StoresAfter("k", "j * 2 + 3 - k"), 4);
}

}  // namespace
}  // namespace tenon
