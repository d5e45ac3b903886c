#include "tenon/transforms/vector/form_tile_products.h"

#include "gtest/gtest.h"
#include "tenon/ir/function.h"
#include "tenon/ir/script/parser.h"
#include "tenon/ir/stmt.h"
#include "tenon/ir/visit.h"
#include "tenon/tests/support.h"
#include "tenon/transforms/lower/unroll_loops.h"
#include "tenon/transforms/normalize/simplify.h"
#include "tenon/transforms/vector/group_products.h"
#include "tenon/transforms/vector/vectorize_loops.h"

namespace tenon {
namespace {

PrimFunc DotProducts(Definitions changes) {
  changes.insert({{"ROWS", "32"},
                  {"SUM_ROW", "32"},
                  {"SUM_STEP", "0"},
                  {"A_STEP", "4"},
                  {"A_COLUMN", "0"},
                  {"B_ROW", "0"},
                  {"B_COLUMN", "64"}});
  const PrimFunc loops = WideFunc(R"(
def f(A: T.Buffer(9999, "int8"), B: T.Buffer(9999, "uint8"), C: T.Buffer(9999, "int32")):
    for k in range(3, 20):
        for i in range(ROWS):
            for v in T.unroll(2):
                for s in T.unroll(4):
                    for j in T.vectorized(16):
                        C[i * SUM_ROW + k * SUM_STEP + v * 16 + j] += (
                            T.int32(A[i * 100 + k * A_STEP + v * A_COLUMN + s])
                            * T.int32(B[k * 128 + i * B_ROW + v * B_COLUMN + j * 4 + s]))
)",
                                  changes);
  return GroupProducts(SimplifyFunction(UnrollLoops(VectorizeLoops(SimplifyFunction(loops)))));
}

TEST(FormTileProductsTest, MakesOneNodeOfBothColumns) {
  const PrimFunc loops = DotProducts({});
  const PrimFunc formed = FormTileProducts(loops);
  EXPECT_EQ(
      BodyOf(formed),
      "\nT.matrix_product((C, 0, 32, 1), (A, 12, 100, 4), (B, 384, 128, 4), 32, 32, 17, 4)\n");
  ExpectSameMeaning(loops, formed);
}

TEST(FormTileProductsTest, LeavesLoopsThatMeanSomethingElse) {
  for (const auto& [name, value] : Definitions{{"ROWS", "24"},
                                               {"SUM_ROW", "16"},
                                               {"SUM_STEP", "1"},
                                               {"A_STEP", "8"},
                                               {"A_COLUMN", "4"},
                                               {"B_ROW", "4"},
                                               {"B_COLUMN", "68"}})
    EXPECT_FALSE(Contains<MatrixProduct>(FormTileProducts(DotProducts({{name, value}})).body))
        << name;
}

}  // namespace
}  // namespace tenon
