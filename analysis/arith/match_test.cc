#include "tenon/analysis/arith/match.h"

#include <string>

#include "gtest/gtest.h"
#include "tenon/analysis/arith/analyzer.h"
#include "tenon/analysis/arith/rules.h"
#include "tenon/ir/build.h"
#include "tenon/ir/data_type.h"
#include "tenon/ir/expr.h"
#include "tenon/ir/script/printer.h"

namespace tenon {
namespace {

class MatchTest : public testing::Test {
 protected:
  std::string Applied(const Rule& rule, const Expr& expr) {
    Match match;
    return match.Finds(rule, expr, analyzer_)
               ? ToScript(match.Fill(rule.after, [](const Expr& e) { return e; }))
               : "no match";
  }

  Analyzer analyzer_;
  const Var x_{"x", kInt32};
  const Var c_{"c", kInt32};
  const Var i_{"i", kInt64};
  const Var j_{"j", kInt64};
};

TEST_F(MatchTest, AWildcardStandsForOneThingOfItsKindInAnyType) {
  const Rule rule{x_ * c_ + x_, x_ * (c_ + 1)};
  EXPECT_EQ(Applied(rule, i_ * 3 + i_), "i * (T.int64(3) + T.int64(1))");
  EXPECT_EQ(Applied(rule, i_ * 3 + j_), "no match");
  EXPECT_EQ(Applied(rule, i_ * j_ + i_), "no match");
  const Var v("v", kFloat32);
  EXPECT_EQ(Applied(rule, v * FloatConstant(kFloat32, 3) + v), "no match");
}

TEST_F(MatchTest, ConditionsComeFromTheAnalyzer) {
  const Rule rule{FloorDiv(x_ * c_, c_), x_, {{Condition::Kind::kExact, x_ * c_}}};
  EXPECT_EQ(Applied(rule, FloorDiv(i_ * 4, Index(4))), "no match");
  analyzer_.AssumeLoop(i_, {Index(0), Index(100)});
  EXPECT_EQ(Applied(rule, FloorDiv(i_ * 4, Index(4))), "i");
}

}  // namespace
}  // namespace tenon
