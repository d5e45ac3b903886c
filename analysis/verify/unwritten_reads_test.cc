#include "tenon/analysis/verify/unwritten_reads.h"

#include <string>
#include <string_view>

#include "absl/strings/str_cat.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "tenon/tests/support.h"

namespace tenon {
namespace {

// The error, or whether X is "written" before each read or that is "undecided".
std::string Verdict(std::string_view first, std::string_view read = "X[i]") {
  const auto undecided = FindUnwrittenReads(WideFunc(
      absl::StrCat("def f(A: T.Buffer(16), B: T.Buffer(16)):\n    X = T.alloc_buffer(16)\n    ",
                   first, "\n    for i in range(16):\n        B[i] = ", read)));
  if (!undecided.ok()) return MessageOf(undecided);
  return undecided->empty() ? "written" : "undecided";
}

TEST(UnwrittenReadsTest, ProvesTheUsualWaysToFillATemporary) {
  EXPECT_EQ(Verdict("for j in range(16): X[j] = A[j]", "X[15 - i]"), "written");
  EXPECT_EQ(Verdict("for j, k in T.grid(4, 4): X[j * 4 + k] = A[j]"), "written");
  EXPECT_EQ(Verdict("for j in range(8): X[j] = A[j]", "X[i // 2]"), "written");
  EXPECT_EQ(Verdict("for j in range(8): X[j] = A[j]", "T.if_then_else(i < 8, X[i], 0.0)"),
            "written");
}

TEST(UnwrittenReadsTest, ProvesItForASymbolicCountOfTiles) {
  EXPECT_THAT(Must(FindUnwrittenReads(WideFunc(R"(def f(n: T.int32, B: T.Buffer(4)):
    X = T.alloc_buffer((n // 64, 4))
    for i, j in T.grid(n // 64, 4): X[i, j] = B[j]
    for i, j in T.grid(n // 64, 4): B[j] += X[i, j])"))),
              testing::IsEmpty());
}

TEST(UnwrittenReadsTest, RefusesAReadThatSurelyComesFirst) {
  EXPECT_THAT(Verdict("for j in range(16): X[j] += A[j]"),
              testing::StartsWith("test.tir:4:25: error:"));
  EXPECT_THAT(Verdict("for j in range(15): X[j] = A[j]"),
              testing::StartsWith("test.tir:6:16: error:"));
}

TEST(UnwrittenReadsTest, LeavesOpenWhatDependsOnData) {
  EXPECT_EQ(Verdict("for j in range(16): X[T.int32(A[j])] = A[j]"), "undecided");
}

}  // namespace
}  // namespace tenon
