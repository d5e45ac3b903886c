#include "tenon/analysis/verify/block_claims.h"

#include <string>
#include <string_view>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "tenon/tests/support.h"

namespace tenon {
namespace {

using testing::HasSubstr;

std::string Checked(std::string_view lines) {
  return MessageOf(
      CheckBlockClaims(WideFunc(absl::StrCat("def f(A: T.Buffer((9, 9)), B: T.Buffer(9)):\n for i, "
                                             "k in T.grid(8, 8):\n  with T.block('B'):\n   ",
                                             absl::StrReplaceAll(lines, {{"; ", "\n   "}})))));
}

TEST(BlockClaimsTest, AcceptsTrueClaims) {
  EXPECT_EQ(Checked("v, r = T.axis.remap('SR', [i, k]); T.reads(A[v, 0:9], B[v]); T.writes(B[v]); "
                    "B[v] += A[v, r + 1]"),
            "ok");
}

TEST(BlockClaimsTest, RefutesEachKindOfFalseClaim) {
  EXPECT_THAT(Checked("v, r = T.axis.remap('SR', [i, k]); T.reads(A[v, r], B[v]); T.writes(B[v]); "
                      "B[v] += A[v, r + 1]"),
              HasSubstr("T.reads"));
  EXPECT_THAT(
      Checked(
          "v, r = T.axis.remap('SR', [i, k]); T.reads(A[v, r], B[v]); T.writes(); B[v] += A[v, r]"),
      HasSubstr("T.writes"));
  EXPECT_THAT(Checked("v, r = T.axis.remap('SS', [i, k]); B[v] += A[v, r]"), HasSubstr("spatial"));
  EXPECT_THAT(Checked("v = T.axis.spatial(7, i); r = T.axis.reduce(8, k); B[v] += A[v, r]"),
              HasSubstr("i = 7"));
  EXPECT_THAT(Checked("v = T.axis.spatial(9, i); r = T.axis.reduce(8, k); B[v] += A[v, r]"),
              HasSubstr("8"));
}

}  // namespace
}  // namespace tenon
