#include "tenon/analysis/cost/trend.h"

#include "gtest/gtest.h"
#include "tenon/ir/build.h"
#include "tenon/ir/data_type.h"

namespace tenon {
namespace {

TEST(TrendTest, FollowsEachLoopThroughSumsAndQuotients) {
  const Trend i = Trend::Counter(1, {}, 100);
  const Trend j = Trend::Counter(2, {}, 64);
  const Trend offset = Trend::Of(BinaryOp::kAdd, Trend::Of(BinaryOp::kMul, i, {16}),
                                 Trend::Of(BinaryOp::kFloorDiv, j, {4}));
  EXPECT_EQ(offset.Along(1).step, 16);
  EXPECT_EQ(offset.Along(2).step, 0);
  EXPECT_EQ(offset.Along(2).average, 0.25);
  EXPECT_EQ(offset.Along(2).period, 4);
  EXPECT_FALSE(offset.VariesWith(3));
  EXPECT_TRUE(Trend::Of(BinaryOp::kMul, j, j).Along(2).is_irregular());
  EXPECT_EQ(Trend::Of(BinaryOp::kMax, j, {0}).Along(2).step, 1);
}

TEST(TypicalSizesTest, ASizeThatIsNotGivenIsGuessed) {
  const Var m("m", kInt64);
  const Var n("n", kInt64);
  const TypicalSizes sizes{{{"m", 7}}};
  EXPECT_EQ(sizes.Of(m * 2 + 1), 15);
  EXPECT_EQ(sizes.Of(n), TypicalSizes::kGuess);
  EXPECT_TRUE(sizes.Covers(m + 1));
  EXPECT_FALSE(sizes.Covers(m + n));
}

}  // namespace
}  // namespace tenon
