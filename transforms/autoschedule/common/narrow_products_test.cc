#include "tenon/transforms/autoschedule/common/narrow_products.h"

#include <optional>
#include <string_view>

#include "absl/strings/substitute.h"
#include "gtest/gtest.h"
#include "tenon/tests/support.h"
#include "tenon/transforms/autoschedule/common/testing.h"

namespace tenon::autoschedule {
namespace {

// How many steps go together once the signs are matched.
int StepsFor(std::string_view a, std::string_view b, const ByteProducts& bytes) {
  const PrimFunc func = WideFunc(absl::Substitute(R"(
def f(A: T.Buffer((4, 8), "$0"), B: T.Buffer((8, 5), "$1"), C: T.Buffer((4, 5), "int32")):
    for i, j in T.grid(4, 5):
        C[i, j] = 0
        for k in range(8): C[i, j] += T.int32(A[i, k]) * T.int32(B[k, j])
)",
                                                  a, b));
  Schedule schedule(func);
  MatchSigns(schedule, NestsOf(schedule)[0], bytes).IgnoreError();
  ExpectSameMeaning(func, schedule.func());
  const std::optional<NarrowProducts> products =
      NarrowProducts::In(NestsOf(schedule).back(), bytes);
  return products ? products->steps() : 1;
}

TEST(NarrowProductsTest, BytesOfAnySignsGoInFoursWhereTheMachineHasAWay) {
  for (const char* a : {"int8", "uint8"}) {
    for (const char* b : {"int8", "uint8"}) {
      EXPECT_EQ(StepsFor(a, b, {64, true}), 4);
      EXPECT_EQ(StepsFor(a, b, {16, false}), 4);
      EXPECT_EQ(StepsFor(a, b, {}), 2);
    }
  }
}

TEST(NarrowProductsTest, WiderFactorsGoInPairsOrAlone) {
  EXPECT_EQ(StepsFor("int16", "int8", {64, true}), 2);
  EXPECT_EQ(StepsFor("uint16", "int8", {64, true}), 1);
}

}  // namespace
}  // namespace tenon::autoschedule
