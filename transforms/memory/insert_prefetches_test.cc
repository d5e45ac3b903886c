#include "tenon/transforms/memory/insert_prefetches.h"

#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "tenon/ir/function.h"
#include "tenon/ir/rewrite.h"
#include "tenon/ir/stmt.h"
#include "tenon/tests/support.h"
#include "tenon/transforms/normalize/simplify.h"

namespace tenon {
namespace {

TEST(InsertPrefetchesTest, AsksForEachLineOfALaterRow) {
  PrimFunc func =
      WideFunc("def f(A: T.Buffer((4, 32))):\n for i, j in T.grid(4, 32): A[i, j] += 1");
  func.body = Edit<For>(func.body, [&](For& loop) {
    loop.directives.prefetches = {{BufferNamed(func, "A")->data, 2}};
  });
  const PrimFunc fetching = InsertPrefetches(func);
  EXPECT_THAT(BodyOf(SimplifyFunction(fetching)),
              testing::HasSubstr("T.prefetch(A, i * 128 + line * 64 + 256)"));
  ExpectSameMeaning(func, fetching);
}

TEST(InsertPrefetchesTest, AsksForNoMoreLinesThanAnIterationUses) {
  PrimFunc func = WideFunc(
      "def f(A: T.Buffer((99, 4))):\n for i, j in T.grid(4, 4): A[(i + j) * 37 % 99, i] += 1");
  func.body = Edit<For>(func.body, [&](For& loop) {
    loop.directives.prefetches = {{BufferNamed(func, "A")->data, 2}};
  });
  EXPECT_THAT(BodyOf(InsertPrefetches(func)), testing::Not(testing::HasSubstr("T.prefetch")));
}

TEST(InsertPrefetchesTest, ShortRowsShareTheirLines) {
  PrimFunc func =
      WideFunc("def f(A: T.Buffer((9, 3, 8))):\n for i, j, k in T.grid(9, 3, 8): A[i, j, k] += 1");
  func.body = Edit<For>(func.body, [&](For& loop) {
    loop.directives.prefetches = {{BufferNamed(func, "A")->data, 2}};
  });
  EXPECT_THAT(BodyOf(SimplifyFunction(InsertPrefetches(func))),
              testing::HasSubstr(
                  "in T.unroll(2):\n        T.evaluate(T.prefetch(A, i * 96 + line * 64 + 192))"));
}

TEST(InsertPrefetchesTest, ABusyStageAsksAsItGoes) {
  PrimFunc func = WideFunc(R"(
def f(A: T.Buffer((4, 64)), E: T.Buffer(64), B: T.Buffer((4, 64))):
    for i in range(4):
        for j in range(4):
            for lane in T.vectorized(16): E[j * 16 + lane] = T.exp(A[i, j * 16 + lane])
        for j in range(64): B[i, j] = E[j]
)");
  func.body = Edit<For>(func.body, [&](For& loop) {
    loop.directives.prefetches = {{BufferNamed(func, "B")->data, 1}};
  });
  const PrimFunc fetching = InsertPrefetches(func);
  EXPECT_THAT(BodyOf(SimplifyFunction(fetching)),
              testing::HasSubstr("T.prefetch(B, i * 256 + j * 64 + 256))\n        for lane"));
  ExpectSameMeaning(func, fetching);
}

}  // namespace
}  // namespace tenon
