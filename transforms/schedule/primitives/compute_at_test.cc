#include "tenon/transforms/schedule/primitives/compute_at.h"

#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "tenon/ir/expr.h"
#include "tenon/ir/function.h"
#include "tenon/tests/schedule_fixture.h"
#include "tenon/tests/support.h"
#include "tenon/transforms/lower/lower_blocks.h"
#include "tenon/transforms/lower/lower_init.h"
#include "tenon/transforms/memory/shrink_buffers.h"
#include "tenon/transforms/normalize/simplify.h"

namespace tenon {
namespace {

using testing::HasSubstr;
using ComputeAtTest = ScheduleFixture;

TEST_F(ComputeAtTest, OverlappingTilesGetTheirOwnSmallBuffers) {
  const Var tile = Must(schedule_.Split(Loop("x"), 4)).first;
  ASSERT_EQ(MessageOf(schedule_.ComputeAt("C", tile)), "ok");
  ASSERT_EQ(MessageOf(schedule_.ComputeAt("B", Loop("y"))), "ok");
  EXPECT_EQ(MessageOf(schedule_.Parallel(tile)), "ok");
  const PrimFunc lowered =
      ShrinkBuffers(SimplifyFunction(LowerBlocks(Must(LowerInit(schedule_.func())))));
  EXPECT_THAT(BodyOf(lowered), testing::AllOf(HasSubstr("C = T.decl_buffer((1, 5)"),
                                              HasSubstr("B = T.decl_buffer((1, n)")));
  ExpectSameMeaning(original_, lowered);
}

TEST_F(ComputeAtTest, RefusesALoopThatDoesNotHoldEveryReader) {
  EXPECT_THAT(MessageOf(schedule_.ComputeAt("B", Loop("y"))),
              HasSubstr("must be a read inside the loop"));
  EXPECT_THAT(MessageOf(schedule_.ComputeAt("C", Loop("p"))), HasSubstr("does not come after"));
}

TEST_F(ComputeAtTest, RefusesAnOutputOrAChangingInput) {
  Use(R"(
def f(A: T.Buffer(8), Out: T.Buffer(8), Last: T.Buffer(8)):
    B = T.alloc_buffer(8)
    for i in range(8):
        B[i] = A[i]
    for j in range(8):
        A[j] = B[7 - j]
    for k in range(8):
        Out[k] = 1
    for m in range(8):
        Last[m] = Out[m]
)");
  EXPECT_THAT(MessageOf(schedule_.ComputeAt("B", Loop("j"))),
              HasSubstr("what it reads is written"));
  EXPECT_THAT(MessageOf(schedule_.ComputeAt("Out", Loop("m"))), HasSubstr("not a temporary"));
}

}  // namespace
}  // namespace tenon
