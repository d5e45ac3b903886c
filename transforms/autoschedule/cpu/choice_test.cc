#include "tenon/transforms/autoschedule/cpu/choice.h"

#include "absl/status/status.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "tenon/ir/stmt.h"
#include "tenon/support/diagnostic.h"
#include "tenon/tests/support.h"
#include "tenon/transforms/autoschedule/common/testing.h"
#include "tenon/transforms/schedule/schedule.h"

namespace tenon::autoschedule {
namespace {

using testing::ElementsAre;

TEST(ChoiceTest, KeepsTheFastestPlanAndSaysWhyNotTheOthers) {
  Schedule schedule(MatrixFunc("for j, i in T.grid(N, N): C[i, j] = A[i, j]", 2000));
  const Var i = VarNamed(schedule.func(), "i");
  const Var j = VarNamed(schedule.func(), "j");
  const auto along_rows = [&](Schedule& trial) { return trial.Reorder({i, j}); };
  Choice choice(schedule, j, {});
  EXPECT_FALSE(choice.Propose("refused", [](Schedule&) { return Refusal("it does not fit"); }));
  EXPECT_FALSE(choice.has_plan());
  EXPECT_TRUE(choice.Propose("columns", [](Schedule&) { return absl::OkStatus(); }));
  EXPECT_TRUE(choice.Propose("rows", along_rows));
  EXPECT_FALSE(choice.Propose("no better", along_rows));
  EXPECT_THAT(OutermostLoops(schedule), ElementsAre(j));

  choice.Commit();
  EXPECT_THAT(OutermostLoops(schedule), ElementsAre(i));
  EXPECT_EQ(VerdictOf(schedule, "rows"), "yes");
  EXPECT_THAT(VerdictOf(schedule, "refused"), testing::HasSubstr("it does not fit"));
  EXPECT_THAT(VerdictOf(schedule, "columns"), testing::HasSubstr("times as long as 'rows'"));
}

}  // namespace
}  // namespace tenon::autoschedule
