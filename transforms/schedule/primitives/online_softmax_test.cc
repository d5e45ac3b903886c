#include "tenon/transforms/schedule/primitives/online_softmax.h"

#include <string>
#include <string_view>
#include <vector>

#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "tenon/tests/support.h"
#include "tenon/transforms/schedule/schedule.h"

namespace tenon {
namespace {

using testing::HasSubstr;

// The first tiles of each row are all minus infinity, and a later one would overflow T.exp.
PrimFunc Attention(std::string_view from = "#", std::string_view to = "#") {
  return WideFunc(absl::StrReplaceAll(R"(
def f(X: T.Buffer((3, 13)), V: T.Buffer((13, 2)), Y: T.Buffer((3, 2))):
    S = T.alloc_buffer((3, 13))
    Max = T.alloc_buffer(3)
    Exp = T.alloc_buffer((3, 13))
    Sum = T.alloc_buffer(3)
    for i, j in T.grid(3, 13):
        S[i, j] = T.Select(j < 5, T.float32("-inf"), X[i, j] + T.float32(j // 9 * 100 * i))
    for i in range(3):
        Max[i] = T.float32("-inf")
        for j in range(13): Max[i] = T.max(Max[i], S[i, j])
    for i, j in T.grid(3, 13): Exp[i, j] = T.exp(S[i, j] - Max[i])
    for i in range(3):
        Sum[i] = 0
        for j in range(13): Sum[i] += Exp[i, j]
    #
    Out = T.alloc_buffer((3, 2))
    for i, d in T.grid(3, 2):
        Out[i, d] = 0
        for j in range(13): Out[i, d] += Exp[i, j] * V[j, d]
    for i, d in T.grid(3, 2): Y[i, d] = Out[i, d] / Sum[i]
)",
                                      {{from, to}}));
}

std::vector<double> ResultsOf(const PrimFunc& func) {
  std::vector<double> results;
  for (const std::string_view word : absl::StrSplit(Interpreted(func), ' '))
    results.push_back(std::stod(std::string(word)));
  return results;
}

TEST(OnlineSoftmaxTest, GivesTheSameResultsInTilesOfAnySize) {
  const PrimFunc func = Attention();
  for (const int tile : {2, 4, 13, 16}) {
    Schedule schedule(func);
    ASSERT_EQ(MessageOf(schedule.ComputeAt("S", Must(schedule.OnlineSoftmax("Exp", tile)))), "ok");
    EXPECT_THAT(ResultsOf(schedule.func()),
                testing::Pointwise(testing::DoubleNear(1e-6), ResultsOf(func)))
        << tile;
  }
}

TEST(OnlineSoftmaxTest, RefusesWhatRescalingWouldChange) {
  const auto refusal = [](std::string_view from, std::string_view to) {
    return MessageOf(Schedule(Attention(from, to)).OnlineSoftmax("Exp", 4));
  };
  EXPECT_THAT(refusal("T.exp(S[i, j] -", "T.exp(X[i, j] -"),
              HasSubstr("maximum of that value's row"));
  EXPECT_THAT(refusal("T.max(Max", "T.min(Max"), HasSubstr("must be a maximum"));
  EXPECT_THAT(refusal("Sum[i] = 0", "Sum[i] = 1"), HasSubstr("from zero"));
  EXPECT_THAT(refusal("* V[j, d]", "* Exp[i, j]"), HasSubstr("multiples of the exponentials"));
  EXPECT_THAT(refusal("* V[j, d]", "+ V[j, d]"), HasSubstr("cannot take online 'Out'"));
  EXPECT_THAT(refusal("* V[j, d]", "* Sum[i]"), HasSubstr("whole result of 'Sum'"));
  EXPECT_THAT(refusal("13): Sum", "12): Sum"), HasSubstr("over a whole row"));
  EXPECT_THAT(refusal("range(3):\n        Max", "range(2):\n        Max"),
              HasSubstr("a row that 'Max' leaves out"));
  EXPECT_THAT(refusal("#", "V[0, 0] = Max[0]"), HasSubstr("a statement before its last sum"));
  EXPECT_THAT(MessageOf(Schedule(Attention(), /*strict_fp=*/true).OnlineSoftmax("Exp", 4)),
              HasSubstr("--strict-fp"));
}

}  // namespace
}  // namespace tenon
