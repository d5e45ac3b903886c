#include "tenon/transforms/schedule/primitives/shift_factor.h"

#include <string>
#include <string_view>

#include "absl/strings/substitute.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "tenon/tests/schedule_fixture.h"

namespace tenon {
namespace {

using ShiftFactorTest = ScheduleFixture;

std::string Product(std::string_view type) {
  return absl::Substitute(R"(
def f(A: T.Buffer((3, 5), "int8"), b: T.handle, c: T.handle):
    n = T.int32()
    B = T.match_buffer(b, (5, n), "int8")
    C = T.match_buffer(c, (3, n), "$0")
    for i, j in T.grid(3, n):
        C[i, j] = 7
        for k in range(5): C[i, j] += T.$0(A[i, k]) * T.$0(B[k, j])
)",
                          type);
}

TEST_F(ShiftFactorTest, EitherFactorMovesAndEvenAWrappingSumStays) {
  Use(Product("int16"));
  EXPECT_EQ(Try("sch.shift_factor('C', 'B', 128)\nsch.shift_factor('C', 'A', -3000)"), "ok");
  EXPECT_THAT(Body(), testing::HasSubstr("C_excess"));
}

TEST_F(ShiftFactorTest, AFloatSumWouldRoundOtherwise) {
  Use(Product("float32"));
  EXPECT_THAT(Try("sch.shift_factor('C', 'B', 128)"), testing::HasSubstr("integer sum"));
}

}  // namespace
}  // namespace tenon
