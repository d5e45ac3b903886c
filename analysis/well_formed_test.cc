#include "tenon/analysis/well_formed.h"

#include <string>
#include <string_view>

#include "absl/strings/str_cat.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "tenon/ir/build.h"
#include "tenon/ir/data_type.h"
#include "tenon/ir/expr.h"
#include "tenon/ir/stmt.h"
#include "tenon/tests/support.h"

namespace tenon {
namespace {

using testing::HasSubstr;

std::string Findings(std::string_view body) {
  return MessageOf(
      CheckWellFormed(Func(absl::StrCat("def f(A: T.Buffer((4, 4))):\n x = T.int32()\n ", body))));
}

TEST(WellFormedTest, ReportsEveryFindingAtItsLine) {
  EXPECT_THAT(Findings("B = T.Buffer((4,))\n A[x, 0] = 0\n B[0] = 0"),
              testing::AllOf(HasSubstr("test.tir:5:2: error: 'x' has no value here"),
                             HasSubstr("test.tir:6:2: error: the buffer 'B' has no memory")));
}

TEST(WellFormedTest, ALetMayRepeatWithTheSameValue) {
  EXPECT_EQ(Findings("A[0, 0] = T.Let(x, where={x: 1}) + T.Let(x, where={x: 1})"), "ok");
  EXPECT_THAT(Findings("A[0, 0] = T.Let(x, where={x: 1}) + T.Let(x, where={x: 2})"),
              HasSubstr("defined twice"));
  EXPECT_THAT(Findings("A[0, 0] = T.Let(x, where={x: 1}) + x"), HasSubstr("has no value"));
}

TEST(WellFormedTest, AMatchMustFitItsRegion) {
  EXPECT_THAT(Findings("with T.block(): B = T.match_buffer(A[0:2, 0:4], (4,))"),
              HasSubstr("dimension 0 of the region"));
  EXPECT_THAT(Findings("with T.block(): B = T.match_buffer(A[0, 0:4], (4,), 'int32')"),
              HasSubstr("type of its source"));
  EXPECT_THAT(Findings("with T.block(): B = T.match_buffer(A[1, 0:4], (4,)); B.data[0] = 0"),
              HasSubstr("needs an offset"));
}

TEST(WellFormedTest, ADefinitionEndsWithItsSequence) {
  const Var x("x", kInt32);
  const Stmt let(LetStmt{x, IntConstant(kInt32, 1)});
  const Stmt use(Evaluate{x});
  EXPECT_EQ(MessageOf(CheckWellFormed({.body = Seq({let, use})})), "ok");
  EXPECT_THAT(MessageOf(CheckWellFormed({.body = Stmt(If{BoolConstant(true), let, use})})),
              HasSubstr("has no value"));
}

TEST(WellFormedTest, AnAtomicUpdateStandsAlone) {
  EXPECT_THAT(MessageOf(CheckWellFormed(
                  Func("def f(A: T.Buffer(2, 'int32')): A[1] = T.atomic_add(A[0], 2) + 1"))),
              testing::HasSubstr("cannot be part of an expression"));
}

}  // namespace
}  // namespace tenon
