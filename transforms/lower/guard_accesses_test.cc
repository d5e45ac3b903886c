#include "tenon/transforms/lower/guard_accesses.h"

#include <string>
#include <string_view>

#include "absl/strings/str_cat.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "tenon/ir/function.h"
#include "tenon/tests/support.h"

namespace tenon {
namespace {

using testing::HasSubstr;

PrimFunc FuncWith(std::string_view body) {
  return WideFunc(absl::StrCat(
      "def f(a: T.handle, I: T.Buffer(4, 'int32')):\n n = T.int64()\n A = T.match_buffer(a, n)\n ",
      body));
}

PrimFunc Guarded(std::string_view body) {
  return Must(GuardAccesses(Must(CheckSizesAtEntry(FuncWith(body)))));
}

TEST(GuardAccessesTest, ASizeIsCheckedBeforeAnythingIsWritten) {
  EXPECT_EQ(BodyOf(Guarded("for i in range(4): A[i] = 0")), R"(
assert 3 < n, ("A[i] is out of bounds: the index is {}, and the extent is {}", 3, n)
for i in range(4):
    A[i] = T.float32(0.0)
)");
}

TEST(GuardAccessesTest, DataIsCheckedOnlyWhereItIsUsed) {
  const PrimFunc func =
      Guarded("for i in range(4): I[i] = T.int32(T.if_then_else(i > n + 4, A[I[i]], 0))");
  EXPECT_EQ(Interpreted(func), "0 0 0 0");
  EXPECT_THAT(Interpreted(Guarded("I[0] = -2\n A[I[0]] = 0")),
              HasSubstr("A[I[0]] is out of bounds: the index is -2"));
}

TEST(GuardAccessesTest, AWhilesConditionIsCheckedEachTimeRound) {
  EXPECT_THAT(Interpreted(Guarded("I[0] = 1\n while I[I[0]] < 1000: I[0] += 1")),
              HasSubstr("I[I[0]] is out of bounds: the index is 4"));
}

TEST(GuardAccessesTest, AScriptCannotClaimToBeProved) {
  EXPECT_THAT(BodyOf(Guarded("T.func_attr({'tenon.bounds_proved': True})\n A[I[0]] = 0")),
              HasSubstr("assert"));
}

// What is left to guard once a step has put the accesses of `moved` in place of those of `written`.
std::string ChecksAfterAStep(std::string_view written, std::string_view moved) {
  PrimFunc func = FuncWith(moved);
  func.directives = Must(CheckSizesAtEntry(FuncWith(written))).directives;
  return BodyOf(Must(GuardAccesses(func)));
}

TEST(GuardAccessesTest, AProofThatRestsOnALateAssertionIsRedone) {
  const std::string_view moved = "for i in range(4): A[i] = 0";
  EXPECT_THAT(ChecksAfterAStep("for i in range(4):\n  assert i < n\n  A[i] = 0", moved),
              HasSubstr("A[i] is out of bounds"));
  EXPECT_THAT(ChecksAfterAStep("I[0] = 0\n assert 3 < n\n for i in range(4): A[i] = 0", moved),
              HasSubstr("A[i] is out of bounds"));
  EXPECT_THAT(ChecksAfterAStep("for i in range(4):\n  assert 0 <= I[i] and I[i] < n\n  A[I[i]] = 0",
                               "for i in range(4): A[I[i]] = 0"),
              HasSubstr("A[I[i]] is out of bounds"));
}

TEST(GuardAccessesTest, OtherAssertionsLeaveTheProofStanding) {
  const std::string_view moved = "for i in range(4): A[i] = 0";
  for (const std::string_view written : {"assert 3 < n\n for i in range(4): A[i] = 0",
                                         "for i in range(n):\n  assert I[0] > 0\n  A[i] = 0"})
    EXPECT_THAT(ChecksAfterAStep(written, moved), testing::Not(HasSubstr("assert")));
}

TEST(GuardAccessesTest, AGatherDoesNotHideAnotherUndecidedIndex) {
  const std::string body =
      BodyOf(Guarded("for i in range(4): A[I[i]] = 0\n for i in range(4): I[i ^ n] = 1"));
  EXPECT_THAT(body, testing::ContainsRegex("A.I.i.. is out of bounds.*I.[^ ]+.* is out of bounds"));
}

}  // namespace
}  // namespace tenon
