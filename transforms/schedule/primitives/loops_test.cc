#include "tenon/transforms/schedule/primitives/loops.h"

#include <string_view>

#include "absl/strings/str_cat.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "tenon/ir/expr.h"
#include "tenon/tests/schedule_fixture.h"
#include "tenon/tests/support.h"

namespace tenon {
namespace {

using testing::HasSubstr;
using LoopPrimitivesTest = ScheduleFixture;

TEST_F(LoopPrimitivesTest, ASplitSaysWhatHappensToItsTail) {
  EXPECT_THAT(MessageOf(schedule_.Split(Loop("j"), 4, Tail::kRefuse)),
              HasSubstr("4 is not known to divide 10"));
  Must(schedule_.Split(Loop("j"), 5, Tail::kRefuse));
  Must(schedule_.Split(Loop("k"), 4, Tail::kGuard));
  Must(schedule_.Split(Loop("x"), 4, Tail::kShorten));
  EXPECT_THAT(Body(), testing::AllOf(HasSubstr("T.where(k_0 * 4 + k_1 < n)"),
                                     HasSubstr("range(T.min(4, 9 - x_0 * 4))")));
  EXPECT_THAT(MessageOf(schedule_.Reorder({Loop("x_1"), Loop("x_0")})),
              HasSubstr("bounds depend on"));
}

TEST_F(LoopPrimitivesTest, ASplitOfASplitUpdatesEachElementOnce) {
  Use("def f(A: T.Buffer(12)):\n for i in range(12): A[i] += 1");
  const Var inner = Must(schedule_.Split(Loop("i"), 3)).second;
  EXPECT_EQ(MessageOf(schedule_.Vectorize(Must(schedule_.Split(inner, 5)).second)), "ok");
}

TEST_F(LoopPrimitivesTest, AFusedSymbolicLoopCanBeParallel) {
  EXPECT_EQ(MessageOf(schedule_.Parallel(Must(schedule_.Fuse({Loop("p"), Loop("q")})))), "ok");
  EXPECT_THAT(MessageOf(schedule_.Fuse({Loop("i"), Loop("k")})), HasSubstr("directly inside"));
  EXPECT_THAT(MessageOf(schedule_.Fuse({Loop("j"), Loop("k")})), HasSubstr("mix reduction loops"));
}

TEST_F(LoopPrimitivesTest, AReductionLoopMayGoOutsideButNotInParallel) {
  EXPECT_EQ(MessageOf(schedule_.Reorder({Loop("k"), Loop("j"), Loop("i")})), "ok");
  EXPECT_THAT(Body(), HasSubstr("for k, j, i in"));
  EXPECT_THAT(MessageOf(schedule_.Parallel(Loop("k"))),
              HasSubstr("cannot parallelize 'k': the write of C[i, j]"));
  EXPECT_EQ(MessageOf(schedule_.Parallel(Loop("j"))), "ok");
}

TEST_F(LoopPrimitivesTest, DeclaredAxisKindsAreNotTrusted) {
  Use(R"(
def f(A: T.Buffer((9, 9))):
    for i, j in T.grid(8, 8):
        with T.block("A"):
            vi, vj = T.axis.remap("SS", [i, j])
            A[vi + 1, vj] = A[vi, vj + 1]
)");
  EXPECT_THAT(MessageOf(schedule_.Reorder({Loop("j"), Loop("i")})), HasSubstr("cannot reorder"));
  EXPECT_THAT(MessageOf(schedule_.Parallel(Loop("i"))), HasSubstr("cannot parallelize"));
  EXPECT_EQ(MessageOf(schedule_.Vectorize(Loop("j"))), "ok");
}

TEST_F(LoopPrimitivesTest, OnlyAnAssociativeUpdateIsReordered) {
  const auto reorder = [&](std::string_view update, bool strict_fp) {
    Use(absl::StrCat(
            "def f(A: T.Buffer((9, 9)), S: T.Buffer(1)):\n for i, j in T.grid(9, 9): S[0] ",
            update),
        strict_fp);
    return schedule_.Reorder({Loop("j"), Loop("i")}).ok();
  };
  EXPECT_TRUE(reorder("+= A[i, j]", false));
  EXPECT_FALSE(reorder("+= A[i, j]", true));
  EXPECT_FALSE(reorder("= A[i, j]", false));
}

TEST_F(LoopPrimitivesTest, AReductionStaysInsideALoopThatRevisitsItsPoints) {
  Use(R"(
def f(A: T.Buffer((4, 3)), B: T.Buffer((3, 4))):
    for i, j, k in T.grid(3, 2, 3):
        with T.block("B"):
            v = T.axis.spatial(4, i + j)
            vk = T.axis.reduce(3, k)
            with T.init():
                B[i, v] = 2
            B[i, v] += A[v, vk]
)");
  EXPECT_THAT(Try("i, j, k = sch.get_loops('B')\nsch.reorder(k, i, j)"),
              HasSubstr("how often a T.init runs"));
}

}  // namespace
}  // namespace tenon
