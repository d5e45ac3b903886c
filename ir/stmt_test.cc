#include "tenon/ir/stmt.h"

#include "gtest/gtest.h"
#include "tenon/ir/expr.h"
#include "tenon/ir/scalar.h"

namespace tenon {
namespace {

TEST(StmtTest, SequencesStayFlat) {
  const Stmt one(Evaluate{Expr(Constant{Scalar::FromBool(true)})});
  EXPECT_EQ(Seq({Stmt(), one, Seq({})}), one);
  EXPECT_EQ(StatementsOf(Seq({Seq({one, one}), one})).size(), 3);
  EXPECT_TRUE(IsNothing(Seq({Seq({}), Stmt()})));
}

}  // namespace
}  // namespace tenon
