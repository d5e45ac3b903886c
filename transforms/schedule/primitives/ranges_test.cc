#include "tenon/transforms/schedule/primitives/ranges.h"

#include <optional>
#include <string_view>

#include "absl/strings/str_cat.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "tenon/tests/schedule_fixture.h"
#include "tenon/tests/support.h"

namespace tenon {
namespace {

using testing::HasSubstr;
using RangePrimitivesTest = ScheduleFixture;

TEST_F(RangePrimitivesTest, PartitionsALoopThatMayBeShorterThanItsPieces) {
  EXPECT_EQ(Must(schedule_.Partition(Loop("q"), {2, std::nullopt, 3})).size(), 3);
  EXPECT_THAT(Try("sch.loop_partition(sch.get_loop('k'), [2, None])"),
              HasSubstr("decompose that first"));
}

TEST_F(RangePrimitivesTest, MergesLoopsUnlessOneLooksAhead) {
  constexpr std::string_view kMerge = "sch.merge(sch.get_loop('i'), sch.get_loop('j'))";
  constexpr std::string_view kLoops =
      "def f(A: T.Buffer(9), B: T.Buffer(8)):\n for i in range(8): A[i] += 1\n for j in range(8): "
      "B[j] = ";
  Use(absl::StrCat(kLoops, "A[j // 2]"));
  EXPECT_EQ(Try(kMerge), "ok");
  Use(absl::StrCat(kLoops, "A[j + 1]"));
  EXPECT_THAT(Try(kMerge), HasSubstr("cannot merge 'j'"));
}

}  // namespace
}  // namespace tenon
