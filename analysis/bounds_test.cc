#include "tenon/analysis/bounds.h"

#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "tenon/tests/support.h"

namespace tenon {
namespace {

using testing::HasSubstr;

// "proved", the error, or where the checks go and what they are.
std::string Outcome(std::string_view body) {
  const absl::StatusOr<BoundsChecks> checks = CheckBounds(WideFunc(absl::StrCat(R"(
def f(a: T.handle, b: T.handle, M: T.Buffer((4, 8)), I: T.Buffer(8, "int32"), Byte: T.Buffer(8, "uint8")):
  n = T.int32()
  m = T.int32()
  A = T.match_buffer(a, n)
  B = T.match_buffer(b, m)
  )",
                                                                                body)));
  if (!checks.ok()) return MessageOf(checks);
  return !checks->in_place.empty()  ? "in place"
         : checks->at_entry.empty() ? "proved"
                                    : "at the entry";
}

TEST(BoundsTest, UsesLoopsConditionsAndTypes) {
  for (const char* body : {
           "for i in range(n): A[i] = A[n - 1 - i]",
           "for i, j in T.grid((n + 3) // 4, 4):\n   if i * 4 + j < n: A[i * 4 + j] = 0",
           "for i in range(n): A[i] = T.if_then_else(i > 0 and A[i - 1] > 0, A[i - 1], 0)",
           "for i in range(T.min(n, m)): A[i] = B[i]",
           "for i in range(32): M[i // 8, i % 8] = 0",
           "for i in range(8): M[I[i] % 4, Byte[i] >> 5] = 0",
           "for i in range(n): M[0, (12 * i + 7) % 8 - 3] = 0",
           "for i in range(4): M[0, (1 << i) - 1] = 0",
       }) {
    EXPECT_EQ(Outcome(body), "proved") << body;
  }
}

TEST(BoundsTest, ARefutationGivesValues) {
  EXPECT_THAT(Outcome("for i, j in T.grid(4, 8): M[i, i + j] = 0"),
              HasSubstr("M[i, i + j] is out of bounds when i = 1, j = 7: the index is 8, and the "
                        "extent of dimension 1 is 8"));
  EXPECT_THAT(Outcome("for i in range(n): A[i] = A[i + 1]"), HasSubstr("when n = 1, i = 0"));
  EXPECT_THAT(Outcome("for i in range(n): A[i] = T.Select(i > 0, A[i - 1], 0)"),
              HasSubstr("T.Select evaluates both sides"));
  EXPECT_THAT(Outcome("M[0, 6:10] = 0"), HasSubstr("the index is 9"));
  EXPECT_THAT(Outcome("Flat = T.decl_buffer((64,), data=M.data)\n  Flat[32] = 0"),
              HasSubstr("the length of 'M' is 32"));
}

TEST(BoundsTest, WhatDependsOnSizesIsCheckedOnceAndOnDataEachTime) {
  EXPECT_EQ(Outcome("for i in range(m): A[i] = B[i]"), "at the entry");
  EXPECT_EQ(Outcome("A[0] = 0"), "at the entry");
  EXPECT_EQ(Outcome("for i in range(8): M[0, I[i]] = 0"), "in place");
  EXPECT_EQ(Outcome("if I[0] > 0: M[4, 0] = 0").substr(0, 8), "in place");
}

}  // namespace
}  // namespace tenon
