#include "tenon/transforms/program/one_row.h"

#include <string_view>

#include "absl/strings/str_cat.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "tenon/ir/program.h"
#include "tenon/ir/script/printer.h"
#include "tenon/tests/support.h"
#include "tenon/transforms/program/testing.h"

namespace tenon {
namespace {

using testing::HasSubstr;

Program Product(std::string_view rows, std::string_view more = "") {
  return ProgramOf(absl::StrCat("n = T.int64()\n@T.prim_func\ndef f(X: T.Buffer((", rows,
                                ", 8)), W: T.Buffer((8, 8)), Y: T.Buffer((", rows, R"(, 8))):
    for i, j in T.grid(X.shape[0], 8):
        Y[i, j] = 0
        for k in range(8): Y[i, j] += X[i, k] * W[k, j]
)",
                                more));
}

TEST(OneRowTest, EachCallGoesToOneOfTwoVersions) {
  Program program = Product("n");
  ASSERT_TRUE(AddVersionsForOneRow(program));
  ASSERT_EQ(CallsOf(program), "1: Y | 0: Y");
  EXPECT_THAT(ToScript(program.calls[0].condition), testing::StartsWith("n == 1"));
  EXPECT_THAT(ToScript(program.calls[1].condition), HasSubstr("not n == 1"));
  EXPECT_EQ(program.kernels[1].general, 0);
  EXPECT_THAT(BodyOf(program.kernels[1].func), HasSubstr("T.grid(1, 8"));
}

TEST(OneRowTest, AFixedCountOfRowsNeedsNoVersion) {
  Program program = Product("5");
  EXPECT_FALSE(AddVersionsForOneRow(program));
}

TEST(OneRowTest, NorDoRowsThatAttendToEachOther) {
  Program program = Product("n", R"(
    S = T.alloc_buffer((n, n))
    for i, j in T.grid(n, n): S[i, j] = Y[i, 0] * Y[j, 0]
    for i, j in T.grid(n, n): Y[i, 1] += S[j, i])");
  EXPECT_FALSE(AddVersionsForOneRow(program));
}

}  // namespace
}  // namespace tenon
