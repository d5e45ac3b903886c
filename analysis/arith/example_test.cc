#include "tenon/analysis/arith/example.h"

#include <cstdint>

#include "gtest/gtest.h"
#include "tenon/analysis/arith/analyzer.h"
#include "tenon/ir/build.h"
#include "tenon/ir/data_type.h"
#include "tenon/ir/expr.h"

namespace tenon {
namespace {

class ExampleTest : public testing::Test {
 protected:
  Example Find(int64_t extent, const Expr& condition) {
    return FindExample({{i_, {Index(0), Index(extent)}}, {j_, {Index(0), i_}}}, {condition},
                       analyzer_);
  }

  Analyzer analyzer_;
  const Var i_{"i", kInt64};
  const Var j_{"j", kInt64};
};

TEST_F(ExampleTest, FindsValuesFarIntoALongLoop) {
  const Example example = Find(1 << 30, Eq(i_ + j_, Index(1000001)));
  ASSERT_EQ(example.outcome, Example::kFound);
  EXPECT_EQ(example.Describe({i_, j_}), "i = 500001, j = 500000");
}

TEST_F(ExampleTest, DecidesAShortLoopThatIsNotAffineAndGivesUpOnALongOne) {
  const Expr never = Eq(i_ * i_, j_ * j_ * 2);
  EXPECT_EQ(Find(8, never).outcome, Example::kNone);
  EXPECT_EQ(Find(1 << 20, never).outcome, Example::kGaveUp);
}

}  // namespace
}  // namespace tenon
