#include "tenon/transforms/vector/vectorize_remaining.h"

#include <string_view>

#include "absl/strings/str_cat.h"
#include "gtest/gtest.h"
#include "tenon/ir/function.h"
#include "tenon/ir/stmt.h"
#include "tenon/ir/visit.h"
#include "tenon/tests/support.h"

namespace tenon {
namespace {

// Whether the loop gets vectors. Its meaning must stay in any case.
bool IsVectorized(std::string_view body, bool strict_fp = false, std::string_view range = "301") {
  SCOPED_TRACE(body);
  const PrimFunc func =
      WideFunc(absl::StrCat("def f(A: T.Buffer(1000, 'int32'), B: T.Buffer(1000, 'int32'), S: "
                            "T.Buffer(4, 'int32'), X: T.Buffer(1000), n: T.int32):\n"
                            " for i in range(",
                            range, "):\n  ", body));
  const PrimFunc vector = VectorizeRemainingLoops(func, {.vector_bytes = 16}, strict_fp);
  ExpectSameMeaning(func, vector);
  return Contains<For>(vector.body,
                       [](const For& loop) { return loop.kind == LoopKind::kVectorized; });
}

TEST(VectorizeRemainingTest, TakesSeveralAccumulatorsBesideOtherStores) {
  EXPECT_TRUE(
      IsVectorized("x = A[i] * 3\n  S[0] += x\n  B[i] += x\n  S[1] = T.max(S[1], x)\n  S[0] += 1"));
  EXPECT_TRUE(IsVectorized("for c in range(3): S[c] += A[3 * i + c]"));
  EXPECT_TRUE(IsVectorized("if A[i] > 0: S[n - 1] += 1", false, "n * 9"));
}

TEST(VectorizeRemainingTest, AShortSumOfHalvesStillRoundsOnce) {
  const PrimFunc func = WideFunc(R"(
def f(X: T.Buffer(64, "float16"), Y: T.Buffer(64, "float16")):
    for i in range(64):
        Y[i] = 2048
        for k in range(7): Y[i] += X[i]
)");
  ExpectSameMeaning(func, VectorizeRemainingLoops(func, {.vector_bytes = 16}, false));
}

TEST(VectorizeRemainingTest, AnAccumulatorThatNoIterationUpdatesIsNotTouched) {
  EXPECT_TRUE(IsVectorized("if n > 100: S[n] += A[i]"));
}

TEST(VectorizeRemainingTest, AFloatSumMayReadItsOwnBufferButIsNotReorderedIfStrict) {
  constexpr std::string_view kSum = "X[999] -= T.floor(X[i] * 100)";
  EXPECT_FALSE(IsVectorized(kSum, /*strict_fp=*/true));
  EXPECT_FALSE(IsVectorized("X[200] -= T.floor(X[i] * 100)"));
  EXPECT_TRUE(IsVectorized("X[999] = T.max(X[999], T.Cast('float32', A[i]))"));
}

TEST(VectorizeRemainingTest, LeavesLoopsThatCarryADependence) {
  for (const char* body :
       {"B[i + 1] = B[i] + A[i]", "S[0] += A[i]\n  B[i] = S[0]", "S[0] = S[0] * 3 + A[i]",
        "S[0] += A[i]\n  S[n % 2] = T.max(S[n % 2], A[i])", "S[A[i] % 4] = i"})
    EXPECT_FALSE(IsVectorized(body));
}

TEST(VectorizeRemainingTest, GoesRoundTheOneIterationThatChangesWhatAllRead) {
  EXPECT_TRUE(IsVectorized("B[i] += B[100] * A[i]"));
}

TEST(VectorizeRemainingTest, ScattersKeepTheirOrderWhileTheirOperandsAreVectors) {
  constexpr std::string_view kIndex =
      "h = ((A[i] * 31 + 7) ^ (A[i] * 13 + B[i] * B[i] * 5) ^ (B[i] * 9 + A[i] * A[i])) & 3\n  ";
  EXPECT_TRUE(IsVectorized(absl::StrCat(kIndex, "S[h] = A[i] * B[i] + 1")));
  EXPECT_TRUE(IsVectorized(absl::StrCat(kIndex, "if A[i] > 0: S[h] += A[i] * B[i] + 1")));
}

TEST(VectorizeRemainingTest, ASearchSkipsTheStripsWithNoFind) {
  EXPECT_TRUE(IsVectorized("if A[i] > S[0]:\n   S[0] = A[i]\n   S[1] = i"));
  EXPECT_TRUE(
      IsVectorized("better = A[i] <= S[0]\n  S[1] = T.Select(better, i, S[1])\n  S[0] = "
                   "T.Select(better, A[i], S[0])"));
  EXPECT_FALSE(IsVectorized("if A[i] > S[0]:\n   S[0] = A[i]\n  S[1] = S[1] * 3 + S[0]"));
}

}  // namespace
}  // namespace tenon
