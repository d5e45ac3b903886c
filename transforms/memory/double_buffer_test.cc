#include "tenon/transforms/memory/double_buffer.h"

#include <string_view>

#include "absl/strings/str_cat.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "tenon/ir/function.h"
#include "tenon/tests/support.h"

namespace tenon {
namespace {

PrimFunc Hinted(std::string_view use) {
  return WideFunc(absl::StrCat(R"(
def f(a: T.handle, Sum: T.Buffer(())):
    T.func_attr({"tenon.double_buffer": [["S"]]})
    n = T.int64()
    A = T.match_buffer(a, (n, 2))
    for k in range(n):
        S = T.decl_buffer((2,))
        for j in range(2):
            S[j] = A[k, j]
        )",
                               use));
}

TEST(DoubleBufferTest, FetchesOneIterationAheadAndNoFurther) {
  const PrimFunc func = Hinted("Sum[()] += S[0] * S[1]");
  const PrimFunc doubled = Must(DoubleBuffers(func));
  EXPECT_THAT(BodyOf(doubled), testing::HasSubstr("S = T.decl_buffer((2, 2)"));
  ExpectSameMeaning(func, doubled);
}

TEST(DoubleBufferTest, LeavesAFetchOfWhatTheLoopWrites) {
  const PrimFunc func = Hinted("A[T.min(k + 1, n - 1), 0] = S[1]");
  EXPECT_EQ(BodyOf(Must(DoubleBuffers(func))), BodyOf(func));
}

}  // namespace
}  // namespace tenon
