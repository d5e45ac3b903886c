#include "tenon/analysis/arith/relax.h"

#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "gtest/gtest.h"
#include "tenon/analysis/arith/analyzer.h"
#include "tenon/ir/build.h"
#include "tenon/ir/data_type.h"
#include "tenon/ir/expr.h"
#include "tenon/ir/script/printer.h"

namespace tenon {
namespace {

class RelaxTest : public testing::Test {
 protected:
  std::string Bounds(const Expr& index, const std::vector<Varying>& loops,
                     const std::vector<Expr>& conditions = {}) {
    Analyzer analyzer;
    analyzer.AssumeLoop(outer_, {Index(0), Index(100)});
    const auto [low, high] = Relax(index, loops, conditions, analyzer);
    return absl::StrReplaceAll(
        absl::StrCat(low ? ToScript(low) : "?", " to ", high ? ToScript(high) : "?"),
        {{"T.int64", ""}});
  }

  Var outer_{"o", kInt64};
  Var i_{"i", kInt64};
  Var j_{"j", kInt64};
  Varying eight_{i_, {Index(0), Index(8)}};
};

TEST_F(RelaxTest, FollowsSignsAndDivision) {
  EXPECT_EQ(Bounds(outer_ * 8 - i_, {eight_}), "o * 8 - 7 to o * 8");
  EXPECT_EQ(Bounds(FloorDiv(outer_ + i_, Index(4)), {eight_}), "o // 4 to (o + 3) // 4 + 1");
}

TEST_F(RelaxTest, KeepsTheLinkBetweenATriangleOfLoops) {
  EXPECT_EQ(Bounds(i_ - j_, {eight_, {j_, {Index(0), i_ + 1}}}), "(0) to (7)");
}

TEST_F(RelaxTest, ConditionsNarrow) {
  EXPECT_EQ(Bounds(i_, {eight_}, {Le(Index(2), i_), Negated(Le(Index(11), i_ * 2))}), "(2) to (5)");
  EXPECT_EQ(Bounds(i_ * 8 + j_, {eight_, {j_, eight_.range}}, {Lt(i_ * 8 + j_, Index(60))}),
            "(0) to (59)");
}

TEST_F(RelaxTest, ASplitsGuardHoldsThroughAQuotientAndALoopOfOne) {
  const Expr fused = i_ * 8 + j_;
  EXPECT_EQ(Bounds(FloorDiv(fused, Index(5)), {eight_, {j_, eight_.range}}, {Lt(fused, Index(60))}),
            "(0) to (11)");
  EXPECT_EQ(Bounds(fused, {{i_, {Index(0), Index(1)}}, {j_, eight_.range}}, {Lt(fused, Index(3))}),
            "(0) to (2)");
}

TEST_F(RelaxTest, AdmitsWhatItCannotBound) {
  EXPECT_EQ(Bounds(Max(i_, Index(0)), {{i_, {}}}), "(0) to ?");
}

}  // namespace
}  // namespace tenon
