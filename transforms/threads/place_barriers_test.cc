#include "tenon/transforms/threads/place_barriers.h"

#include <string>
#include <string_view>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "tenon/ir/function.h"
#include "tenon/ir/threads.h"
#include "tenon/tests/support.h"
#include "tenon/transforms/normalize/simplify.h"

namespace tenon {
namespace {

// Only the lines of `body`, with `|` for each barrier.
std::string Placed(std::string_view body) {
  const PrimFunc func = GpuFunc(absl::StrCat(
      "def f(S: T.Buffer(99, 'int64'), A: T.Buffer(99, 'int64')):\n for t in threads(8):\n  ",
      body));
  const PrimFunc placed = Must(PlaceBarriers(SimplifyFunction(func)));
  ExpectSameMeaning(func, placed);
  const std::string text = BodyOf(func.WithBody(Launch::Of(placed.body).body));
  return absl::StrReplaceAll(text.substr(1, text.size() - 2),
                             {{"T.evaluate(T.tvm_storage_sync(\"shared\"))", "|"},
                              {"    ", ">"},
                              {"\n", "; "},
                              {": T.int64", ""},
                              {": T.bool", ""},
                              {"T.Cast(\"int32\", t)", "t"}});
}

TEST(PlaceBarriersTest, NoneWhereEachThreadKeepsToItsOwn) {
  EXPECT_EQ(Placed("for k in range(3): S[t] += 1; A[t] = S[t]"),
            "for k in range(3):; >S[t] = S[t] + 1; >A[t] = S[t]");
}

TEST(PlaceBarriersTest, AfterWritesAndAfterReadsThroughLets) {
  EXPECT_EQ(Placed("S[t] = 1; x = S[7 - t]; A[t] = x; S[t] = 2"),
            "S[t] = 1; |; x = S[7 - t]; A[t] = x; |; S[t] = 2");
  EXPECT_EQ(Placed("j = A[t] % 8; S[t] = 1; A[t] = S[j]"),
            "j = A[t] % 8; S[t] = 1; |; A[t] = S[j]");
}

TEST(PlaceBarriersTest, BetweenIterations) {
  EXPECT_EQ(Placed("for k in range(3): S[t] = k; A[t] += S[7 - t]"),
            "for k in range(3):; >|; >S[t] = k; >|; >A[t] = A[t] + S[7 - t]");
  EXPECT_EQ(Placed("for k in range(3): S[k * 8 + t] = k; A[t] += S[k * 8 + 7 - t]"),
            "for k in range(3):; >S[k * 8 + t] = k; >|; >A[t] = A[t] + S[k * 8 - t + 7]");
}

TEST(PlaceBarriersTest, OutsideLoopsWhereThatIsEnough) {
  EXPECT_EQ(Placed("S[t] = 1\n  for k in range(8): A[t] += S[k]"),
            "S[t] = 1; |; for k in range(8):; >A[t] = A[t] + S[k]");
}

TEST(PlaceBarriersTest, ABarrierInALoopThatMayNotRunDoesNotCount) {
  EXPECT_THAT(Placed("S[t] = 1\n  for k in range(A[90] % 2): S[t + 8] = k; A[t] += S[15 - t]\n  "
                     "A[t] += S[7 - t]"),
              testing::EndsWith("; |; A[t] = A[t] + S[7 - t]"));
}

TEST(PlaceBarriersTest, EveryThreadReachesEach) {
  EXPECT_EQ(Placed("if t < 5: S[t] = 1; x = S[4 - t]; A[t] = x"),
            "taken = t < 5; if taken:; >S[t] = 1; |; x = T.if_then_else(taken, S[4 - t], 0); if "
            "taken:; >A[t] = x");
  EXPECT_EQ(Placed("if t < 4: S[t] = 1\n  else: A[t] = S[7 - t]"),
            "taken = t < 4; if taken:; >S[t] = 1; |; if not taken:; >A[t] = S[7 - t]");
}

}  // namespace
}  // namespace tenon
