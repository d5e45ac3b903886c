#include "tenon/driver/arrays/strided.h"

#include <array>
#include <cstdint>
#include <memory>
#include <numeric>
#include <random>
#include <set>
#include <span>
#include <vector>

#include "absl/algorithm/container.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "tenon/tests/support.h"

namespace tenon {
namespace {

using ::testing::ElementsAre;
using ::testing::ElementsAreArray;
using Gaps = ArgumentLayout::Gaps;

// Two dimensions of some memory in which each element holds its own position.
struct View {
  DLTensor Tensor() {
    static std::vector<int32_t> memory = [] {
      std::vector<int32_t> positions(1000);
      std::iota(positions.begin(), positions.end(), 0);
      return positions;
    }();
    return {&memory[first], {kDLCPU, 0}, 2, {kDLInt, 32, 1}, shape.data(), strides.data()};
  }

  std::vector<int32_t> Elements() const {
    std::vector<int32_t> elements(shape[0] * shape[1]);
    for (int64_t i = 0; i < shape[0] * shape[1]; ++i)
      elements[i] = first + i / shape[1] * strides[0] + i % shape[1] * strides[1];
    return elements;
  }

  int64_t first;
  std::array<int64_t, 2> shape;
  std::array<int64_t, 2> strides;
};

StoredView Stored(View view) { return StoredView(view.Tensor()); }

TEST(Strided, ATransposedAndReversedArrayIsStoredCompactly) {
  StoredView stored = Stored({2, {3, 4}, {-1, 3}});
  EXPECT_EQ(stored.layout(), (ArgumentLayout{{{1}, {0, true}}}));
  EXPECT_THAT(std::span(stored.get()->shape, 2), ElementsAre(4, 3));
  EXPECT_EQ(*static_cast<int32_t*>(stored.get()->data), 0);
  EXPECT_EQ(Stored({0, {3, 4}, {9, 1}}).layout().gaps, Gaps::kBetweenRows);
  EXPECT_EQ(Stored({0, {3, 4}, {9, 2}}).layout().gaps, Gaps::kAnywhere);
}

TEST(Strided, ColumnsTilesAndStepsAreToldApart) {
  EXPECT_FALSE(Stored({0, {5, 1}, {8, 1}}).MayShareBytesWith(Stored({1, {5, 1}, {8, 1}})));
  EXPECT_FALSE(Stored({4, {5, 4}, {8, 1}}).MayShareBytesWith(Stored({8, {4, 4}, {8, 1}})));
  EXPECT_FALSE(Stored({0, {5, 4}, {8, 2}}).MayShareBytesWith(Stored({1, {5, 4}, {8, 2}})));
}

TEST(Strided, RandomViewsCopyRightAndNoOverlapIsMissed) {
  std::mt19937 random(1);
  const auto from = [&](int least, int most) {
    return std::uniform_int_distribution<int64_t>(least, most)(random);
  };
  const auto any_view = [&] {
    return View{from(495, 505), {from(0, 4), from(1, 4)}, {from(-9, 9), from(-4, 4)}};
  };
  for (int trial = 0; trial < 5000; ++trial) {
    View a = any_view();
    const View b = any_view();
    const std::vector<int32_t> elements = a.Elements();
    const std::unique_ptr<ResidentTensor> copy = Must(CompactCopyOf(a.Tensor()));
    ASSERT_THAT(std::span(static_cast<int32_t*>(copy->get()->data), elements.size()),
                ElementsAreArray(elements));
    const std::set<int32_t> distinct(elements.begin(), elements.end());
    ASSERT_TRUE(distinct.size() == elements.size() || Stored(a).MayRepeatElements());
    const bool shares =
        absl::c_any_of(b.Elements(), [&](int32_t e) { return distinct.contains(e); });
    ASSERT_TRUE(!shares || Stored(a).MayShareBytesWith(Stored(b)));
  }
}

}  // namespace
}  // namespace tenon
