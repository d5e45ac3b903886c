#include "tenon/transforms/vector/lanes.h"

#include <optional>

#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "tenon/ir/build.h"
#include "tenon/ir/expr.h"

namespace tenon {
namespace {

TEST(LanesTest, ADistanceIsAConstantDifference) {
  const Var i("i", kInt64);
  EXPECT_EQ(Distance(i * 4 + 1, (i + 2) * 4), 7);
  EXPECT_EQ(Distance(i, i * 2), std::nullopt);
}

TEST(LanesTest, OffsetsComeFromArithmeticOnRamps) {
  const Var i("i", kInt64);
  const Expr halves = FloorDiv(Expr(Ramp{Index(0), Index(1), 4}), BroadcastTo(4, Index(2)));
  EXPECT_THAT(LaneOffsets::Of(BroadcastTo(4, i) + halves).value_or(LaneOffsets()).offsets,
              testing::ElementsAre(0, 0, 1, 1));
  EXPECT_FALSE(LaneOffsets::Of(Expr(Ramp{Index(0), i, 4})).has_value());
}

}  // namespace
}  // namespace tenon
