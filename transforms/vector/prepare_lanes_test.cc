#include "tenon/transforms/vector/prepare_lanes.h"

#include <string>
#include <string_view>

#include "absl/strings/str_cat.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "tenon/tests/support.h"

namespace tenon {
namespace {

using testing::HasSubstr;

PrimFunc Lanes(std::string_view body, std::string_view extent = "8") {
  return WideFunc(
      absl::StrCat("def f(A: T.Buffer(64, 'int32'), S: T.Buffer(8, 'int32'), n: T.int32):\n for i "
                   "in T.vectorized(",
                   extent, "):\n  ", body));
}

std::string Prepared(const PrimFunc& func) {
  const PrimFunc prepared = PrepareLanes(func);
  ExpectSameMeaning(func, prepared);
  return BodyOf(prepared);
}

TEST(PrepareLanesTest, ATriangleGetsOneRangeAndItsSumsACopy) {
  EXPECT_THAT(
      Prepared(Lanes("for j in range(i + 1): S[i] += A[j]")),
      testing::AllOf(HasSubstr("for j in range(8)"), HasSubstr("S_own = T.decl_buffer((1, 8)")));
}

TEST(PrepareLanesTest, EachLaneGetsItsOwnTemporaryAlsoInAShortStrip) {
  EXPECT_THAT(Prepared(Lanes("t = T.alloc_buffer(2, 'int32')\n  for j in range(2): t[j] = A[i + "
                             "j]\n  S[i] = t[0] * t[1]",
                             "T.min(n, 8)")),
              HasSubstr("t = T.decl_buffer((2, 8)"));
}

TEST(PrepareLanesTest, AnElementThatAnotherIndexMayReachStaysInMemory) {
  EXPECT_THAT(Prepared(Lanes("for j in range(8): A[i * 8 + 3] += A[i * 8 + j]")),
              testing::Not(HasSubstr("A_own")));
}

TEST(PrepareLanesTest, LanesCannotGoThroughRangesThatTheyLoad) {
  EXPECT_FALSE(CanRunInLanes(LoopNamed(Lanes("for j in range(A[i]): S[i] += 1"), "i")));
  EXPECT_TRUE(CanRunInLanes(LoopNamed(Lanes("for j in range(A[0]): S[i] += 1"), "i")));
}

}  // namespace
}  // namespace tenon
