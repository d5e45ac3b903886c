#include "tenon/transforms/schedule/primitives/caches.h"

#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "tenon/tests/schedule_fixture.h"
#include "tenon/tests/support.h"

namespace tenon {
namespace {

using testing::HasSubstr;
using CachePrimitivesTest = ScheduleFixture;

TEST_F(CachePrimitivesTest, CachesARead) {
  EXPECT_EQ(Must(schedule_.CacheRead("C", BufferAt(1), "local")), "W_local");
  EXPECT_THAT(Body(), HasSubstr("B[vi, vk] * T.Cast(\"float32\", W_local[vk, vj])"));
  EXPECT_THAT(Try("sch.cache_read('C', 2, 'local')"), HasSubstr("'C' reads 2 buffer(s)"));
}

TEST_F(CachePrimitivesTest, CachesAWriteThatATileCanThenOwn) {
  EXPECT_EQ(
      Try("copy = sch.cache_write('C', 0, 'local')\nsch.compute_at('C', sch.get_loops(copy)[0])"),
      "ok");
  EXPECT_THAT(Body(), HasSubstr("C[v0, v1] = C_local[v0, v1]"));
}

TEST_F(CachePrimitivesTest, AnUpdateIsCopiedInFirst) {
  Use("def f(A: T.Buffer(8)):\n for i in range(7): A[i] += 1");
  EXPECT_EQ(Try("sch.cache_write('A', 0, 'local')"), "ok");
  EXPECT_THAT(Body(), HasSubstr("A_local[v0] = A[v0]"));
}

TEST_F(CachePrimitivesTest, ABlockThatUsesTwoElementsOfItsTargetWorksOnACopyOfAll) {
  Use("def f(A: T.Buffer(8)):\n for i in range(7): A[i + 1] += A[i]");
  EXPECT_THAT(Try("sch.cache_read('A', 0, 'local')"), HasSubstr("it also writes 'A'"));
  EXPECT_EQ(Try("sch.cache_write('A', 0, 'local')"), "ok");
  EXPECT_THAT(Body(), HasSubstr("A_local[v0] = A[v0]"));
}

TEST_F(CachePrimitivesTest, ATemporaryThatHoldsNothingYetIsNotCachedInPlace) {
  Use("def f(A: T.Buffer(8)):\n S = T.alloc_buffer(8)\n for i in range(8): S[i] = 1\n for i in "
      "range(8): A[i] = S[i]");
  EXPECT_THAT(Try("sch.cache_inplace('S', 'S', 'local')"), HasSubstr("cannot be worked out"));
}

TEST_F(CachePrimitivesTest, AnEmptyCopyStaysEmptyWhenItMoves) {
  Use(R"(
def f(a: T.handle, b: T.handle):
    n = T.int64()
    A = T.match_buffer(a, n)
    B = T.match_buffer(b, (4, n))
    for i, j in T.grid(4, n):
        B[i, j] = A[T.min(j + 1, n - 1)]
)");
  EXPECT_EQ(Try("sch.compute_at(sch.cache_read('B', 'A', 'local'), sch.get_loop('i'))"), "ok");
}

TEST_F(CachePrimitivesTest, AReindexedCopyHasOneSizeInEveryIteration) {
  ASSERT_EQ(Try("sch.compute_at('B', sch.get_loop('i'))\nsch.reindex('C', 'B')"), "ok");
  EXPECT_THAT(Body(), HasSubstr("B_reindex = T.decl_buffer((7, n)"));
}

TEST_F(CachePrimitivesTest, AReindexedCopyTakesItsSizeFromADivisorAndNotFromItsType) {
  Use(R"(
def f(a: T.handle, b: T.handle):
    n = T.int32()
    A = T.match_buffer(a, (n,))
    B = T.match_buffer(b, (n,))
    for j in range(n):
        B[j] = A[(j * 3 + 1) % n]
)");
  EXPECT_EQ(Try("copy = sch.cache_read('B', 'A', 'global')\nsch.compute_at(copy, "
                "sch.get_loop('j'))\nsch.reindex(copy, 'A_global')"),
            "ok");
  EXPECT_THAT(Body(), testing::Not(testing::HasSubstr("2147483647")));
}

}  // namespace
}  // namespace tenon
