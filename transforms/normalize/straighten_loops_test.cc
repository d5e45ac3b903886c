#include "tenon/transforms/normalize/straighten_loops.h"

#include <string>
#include <string_view>

#include "absl/strings/str_cat.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "tenon/ir/function.h"
#include "tenon/tests/support.h"

namespace tenon {
namespace {

using ::testing::HasSubstr;
using ::testing::Not;

PrimFunc Row(std::string_view body) {
  return WideFunc(
      absl::StrCat("def f(A: T.Buffer((4, 6)), B: T.Buffer(4), C: T.Buffer(4)):\n"
                   " for i in range(4):\n  ",
                   body));
}

std::string Straightened(std::string_view body) {
  const PrimFunc func = Row(body);
  ExpectSameMeaning(func, StraightenLoops(func));
  return BodyOf(StraightenLoops(func));
}

TEST(StraightenLoopsTest, ALetGoesIntoEachStore) {
  EXPECT_EQ(Straightened("x = A[i, 0]\n  B[i] = x\n  for k in range(6): C[i] += x"), R"(
for i in range(4):
    B[i] = A[i, 0]
    for k in range(6):
        C[i] = C[i] + A[i, 0]
)");
}

TEST(StraightenLoopsTest, BranchesRoundOneElementBecomeAChoice) {
  for (const char* body : {
           "if A[i, 0] > 0: B[i] = 1\n  elif i > 1: B[i] = 2\n  else: B[i] = C[i]",
           "B[i] = 0\n  for k in range(7):\n   j = k - 1\n   if j >= 0: B[i] += A[i, j]",
           "B[i] = 0\n  for k in range(6):\n   if A[i, k] > B[i]: B[i] = A[i, k]",
           "B[i] = 1\n  for r in range(5):\n   if r > 0:\n    for k in range(6): B[i] *= A[r - 1, "
           "k]",
       }) {
    EXPECT_THAT(Straightened(body), Not(HasSubstr("if "))) << body;
  }
}

TEST(StraightenLoopsTest, AStoreInTheFirstIterationGoesBeforeTheLoops) {
  EXPECT_EQ(Straightened(
                "for r, k in T.grid(4, 6):\n   if r == 0 and k == 0: B[i] = 0\n   B[i] += A[r, k]"),
            R"(
for i in range(4):
    B[i] = T.float32(0.0)
    for r, k in T.grid(4, 6):
        B[i] = B[i] + A[r, k]
)");
}

TEST(StraightenLoopsTest, LeavesWhatWouldChangeItsMeaningOrItsCost) {
  for (const char* body : {
           "x = B[i]\n  B[i] = C[i]\n  C[i] = x",
           "x = T.exp(B[i])\n  for k in range(6): A[i, k] = x",
           "if i > 1: B[i] = 1\n  else: C[i] = 1",
           "for k in range(6):\n   if k > i: B[i] += A[i, k]",
           "B[i] = 0\n  for r in range(4):\n   if B[i] < 0.5:\n    for k in range(6): B[i] += A[r, "
           "k]",
           "for k in range(i):\n   if k == 0: B[i] = 0\n   B[i] += C[i]",
           "for k in range(6):\n   if k == 1: B[i] = 0\n   B[i] += A[i, k]",
       }) {
    EXPECT_EQ(BodyOf(StraightenLoops(Row(body))), BodyOf(Row(body)));
  }
}

TEST(StraightenLoopsTest, KeepingTheLargestPassesOverNan) {
  EXPECT_THAT(
      Straightened("for k in range(6):\n   if B[i] < T.sqrt(A[i, k]): B[i] = T.sqrt(A[i, k])"),
      HasSubstr(R"(B[i] = T.max(B[i], T.Select(T.float32("-inf") < T.sqrt(A[i, k]), )"));
}

TEST(StraightenLoopsTest, ACostlyValueThatIsStoredIsLoadedAgain) {
  EXPECT_THAT(Straightened("e = T.exp(A[i, 0])\n  B[i] = e\n  C[0] += e"),
              HasSubstr("C[0] = C[0] + B[i]"));
}

TEST(StraightenLoopsTest, ACountOfTheWholeInputHasNoBranch) {
  const PrimFunc func = WideFunc(
      "def f(A: T.Buffer(9), N: T.Buffer(1, 'int32')):\n N[0] = 0\n for i in range(9):\n  if A[i] "
      "> 0: N[0] += 1");
  ExpectSameMeaning(func, StraightenLoops(func));
  EXPECT_THAT(BodyOf(StraightenLoops(func)), Not(HasSubstr("if ")));
}

}  // namespace
}  // namespace tenon
