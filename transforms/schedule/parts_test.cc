#include "tenon/transforms/schedule/parts.h"

#include <string>
#include <string_view>
#include <vector>

#include "gtest/gtest.h"
#include "tenon/tests/support.h"
#include "tenon/transforms/schedule/schedule_text.h"

namespace tenon {
namespace {

constexpr std::string_view kChain = R"(
def f(A: T.Buffer(8), B: T.Buffer(8)):
    P = T.alloc_buffer(8)
    Q = T.alloc_buffer(8)
    R = T.alloc_buffer(8)
    for i in range(8): P[i] = A[i] * 2
    for i in range(8): Q[i] = P[i] + A[7 - i]
    for i in range(8): R[i] = Q[7 - i] * A[i]
    for i in range(8): B[i] = R[i] + 1
)";

TEST(PartsTest, ATemporaryThatCrossesIsAnArgumentOfBothParts) {
  const PrimFunc func = Schedule(Func(kChain)).func();
  const std::vector<PrimFunc> parts = CutIntoParts(func, {2});
  ASSERT_EQ(parts.size(), 2);
  for (const PrimFunc& part : parts) {
    EXPECT_EQ(part.params.back().name(), "Q");
    EXPECT_EQ(Outline(part).temporaries.size(), 1);
    EXPECT_EQ(Outline(part).statements.size(), 2);
  }
  ExpectSameMeaning(func, JoinParts(func, parts));
}

TEST(PartsTest, StepsOnThePartsReplayOnTheWhole) {
  const PrimFunc func = Func(kChain);
  Schedule schedule(func);
  schedule.InParts({2}, [](Schedule& part) {
    const std::vector<std::string> blocks = Must(part.ChildrenOf("root"));
    ASSERT_EQ(blocks.size(), 2);
    ASSERT_EQ(MessageOf(part.ComputeInline(blocks[0])), "ok");
    const std::string copy =
        Must(part.CacheRead(blocks[1], part.func().params[0].buffer, "global"));
    ASSERT_EQ(MessageOf(part.Vectorize(Must(part.LoopsOf(copy))[0])), "ok");
  });
  ExpectSameMeaning(func, schedule.func());
  Schedule replayed(func);
  ASSERT_EQ(MessageOf(ApplyScheduleText(schedule.trace(), "parts", replayed)), "ok");
  EXPECT_EQ(Must(replayed.ChildrenOf("root")), Must(schedule.ChildrenOf("root")));
}

TEST(PartsTest, ALetKeepsAFunctionWhole) {
  const PrimFunc func = Schedule(Func(R"(
def f(A: T.Buffer(8), B: T.Buffer(8)):
    x = A[0]
    for i in range(8): A[i] = x
    for i in range(8): B[i] = x
)"))
                            .func();
  EXPECT_TRUE(CutIntoParts(func, {2}).empty());
}

}  // namespace
}  // namespace tenon
