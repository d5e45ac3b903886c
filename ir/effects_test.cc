#include "tenon/ir/effects.h"

#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "tenon/ir/function.h"
#include "tenon/tests/support.h"

namespace tenon {
namespace {

TEST(EffectsTest, AMatchedBufferCountsAgainstItsSource) {
  const PrimFunc func = Func(R"(
def f(A: T.Buffer((4,)), B: T.Buffer((4,))):
    with T.block():
        Half = T.match_buffer(B[2:4], (2,))
        Half[0] = A[0]
)");
  const Effects effects = EffectsOf(func.body);
  EXPECT_THAT(effects.reads, testing::ElementsAre(func.params[0].buffer->data));
  EXPECT_TRUE(effects.writes.contains(func.params[1].buffer->data));
  EXPECT_FALSE(effects.writes.contains(func.params[0].buffer->data));
}

}  // namespace
}  // namespace tenon
