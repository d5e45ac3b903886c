#include "tenon/transforms/vector/form_tile_products.h"

#include <optional>

#include "gtest/gtest.h"
#include "tenon/driver/compile.h"
#include "tenon/driver/lower.h"
#include "tenon/ir/build.h"
#include "tenon/ir/function.h"
#include "tenon/ir/script/parser.h"
#include "tenon/ir/stmt.h"
#include "tenon/tests/support.h"

namespace tenon::llvm_backend {
namespace {

std::optional<TileProduct> Matched(Definitions changes) {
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
  CompileLog log;
  const PrimFunc func = Must(Lower(
      loops,
      {.passes = {"simplify", "vectorize_loops", "unroll_loops", "simplify", "group_products"}},
      log));
  return TileProduct::Match(*LoopNamed(func, "k").As<For>());
}

TEST(TileProductTest, FindsEachMatrix) {
  const TileProduct product = Matched({}).value_or(TileProduct{});
  ASSERT_EQ(product.down, 2);
  EXPECT_EQ(product.across, 2);
  EXPECT_EQ(product.a.stride, 100);
  EXPECT_EQ(product.b.stride, 128);
  EXPECT_EQ(AsInt(product.a.start), 3 * 4);
  EXPECT_EQ(AsInt(product.b.start), 3 * 128);
}

TEST(TileProductTest, LeavesLoopsThatMeanSomethingElse) {
  for (const auto& [name, value] : Definitions{{"ROWS", "24"},
                                               {"SUM_ROW", "16"},
                                               {"SUM_STEP", "1"},
                                               {"A_STEP", "8"},
                                               {"A_COLUMN", "4"},
                                               {"B_ROW", "4"},
                                               {"B_COLUMN", "68"}})
    EXPECT_FALSE(Matched({{name, value}}).has_value()) << name;
}

}  // namespace
}  // namespace tenon::llvm_backend
