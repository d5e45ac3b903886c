#include "tenon/graph/state.h"

#include "absl/status/statusor.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "tenon/graph/graph.h"
#include "tenon/tests/support.h"

namespace tenon::graph {
namespace {

using testing::HasSubstr;

absl::StatusOr<StateNames> Expanded(const StateNames& patterns) {
  return ExpandState(patterns, {.inputs = {{"x"}, {"past.0.k"}, {"past.1.k"}},
                                .outputs = {{"y"}, {"new.0.k"}, {"new.1.k"}}});
}

TEST(StateTest, AStarStandsForTheSameTextInBothNames) {
  EXPECT_EQ(Must(Expanded({{"new.*.k", "past.*.k"}, {"y", "x"}})),
            (StateNames{{"new.0.k", "past.0.k"}, {"new.1.k", "past.1.k"}, {"y", "x"}}));
}

TEST(StateTest, RefusesNamesThatAreMissingOrRepeated) {
  EXPECT_THAT(MessageOf(Expanded({{"next.*", "past.*"}})), HasSubstr("no output 'next.*'"));
  EXPECT_THAT(MessageOf(Expanded({{"new.*", "old.*"}})), HasSubstr("no input 'old.0.k'"));
  EXPECT_THAT(MessageOf(Expanded({{"new.*", "x"}})), HasSubstr("two outputs"));
  EXPECT_THAT(MessageOf(Expanded({{"new.*", "past.*"}, {"new.0.k", "x"}})), HasSubstr("twice"));
}

}  // namespace
}  // namespace tenon::graph
