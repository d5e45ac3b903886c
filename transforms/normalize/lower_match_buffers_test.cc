#include "tenon/transforms/normalize/lower_match_buffers.h"

#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "tenon/ir/function.h"
#include "tenon/tests/support.h"
#include "tenon/transforms/normalize/simplify.h"

namespace tenon {
namespace {

TEST(LowerMatchBuffersTest, ResolvesAMatchOfAMatch) {
  const PrimFunc func = WideFunc(R"(
def f(A: T.Buffer((4, 8))):
    for i in range(4):
        with T.block():
            Row = T.match_buffer(A[i, 2:8], (6,))
            with T.block():
                n, offset = T.int32(), T.int32()
                Part = T.match_buffer(Row[1:4], (n,), elem_offset=offset)
                Part[n - 1] = 1
)");
  const PrimFunc lowered = LowerMatchBuffers(func);
  EXPECT_THAT(BodyOf(SimplifyFunction(lowered)), testing::HasSubstr("A[i, 5] = "));
  ExpectSameMeaning(func, lowered);
}

TEST(LowerMatchBuffersTest, ALoadedStartIsLoadedOnceAndAPointerIsTheSources) {
  const PrimFunc func = WideFunc(R"(
def f(A: T.Buffer((4, 8), "int32")):
    with T.block():
        offset = T.int32()
        Row = T.match_buffer(A[A[0, 0] % 4, 0:8], (8,), elem_offset=offset)
        A[0, 0] += 1
        Row[3] = Row.data[offset + 5]
)");
  ExpectSameMeaning(func, LowerMatchBuffers(func));
}

TEST(LowerMatchBuffersTest, AnAttributeOfAnAliasMovesToItsSource) {
  const PrimFunc func = WideFunc(R"(
def f(A: T.Buffer((4, 8))):
    with T.block():
        Row = T.match_buffer(A[1, 0:8], (8,))
        with T.attr(Row, "note", 1):
            Row[3] = 1
)");
  ExpectSameMeaning(func, LowerMatchBuffers(func));
}

}  // namespace
}  // namespace tenon
