#include "tenon/analysis/arith/interval.h"

#include <cstdint>
#include <utility>
#include <vector>

#include "gtest/gtest.h"
#include "tenon/ir/data_type.h"
#include "tenon/ir/operation.h"
#include "tenon/ir/scalar.h"

namespace tenon {
namespace {

TEST(IntervalTest, SaturatesInsteadOfOverflowing) {
  const Interval big = Interval::Point(int64_t{1} << 62);
  EXPECT_FALSE((big + big).FitsIn(kInt64));
  EXPECT_FALSE((big * big).has_high());
  EXPECT_EQ(Interval() * Interval::Point(0), Interval::Point(0));
}

TEST(IntervalTest, DivisionCoversEveryValue) {
  std::vector<Interval> all;
  for (int low = -5; low <= 5; ++low) {
    for (int high = low; high <= 5; ++high) all.push_back({low, high});
  }
  for (const Interval& a : all) {
    for (const Interval& b : all) {
      for (int64_t x = a.low; x <= a.high; ++x) {
        for (int64_t y = b.low; y <= b.high; ++y) {
          for (const auto& [op, bounds] : {std::pair(BinaryOp::kFloorDiv, FloorQuotients(a, b)),
                                           {BinaryOp::kFloorMod, FloorRemainders(a, b)}}) {
            const int64_t value =
                Compute(op, Scalar::FromInt(kInt64, x), Scalar::FromInt(kInt64, y)).ToInt();
            ASSERT_TRUE(bounds.low <= value && value <= bounds.high) << x << " by " << y;
          }
        }
      }
    }
  }
}

}  // namespace
}  // namespace tenon
