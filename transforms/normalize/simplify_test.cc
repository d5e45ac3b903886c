#include "tenon/transforms/normalize/simplify.h"

#include "gtest/gtest.h"
#include "tenon/ir/function.h"
#include "tenon/ir/visit.h"
#include "tenon/tests/support.h"

namespace tenon {
namespace {

TEST(SimplifyTest, UsesLoopsAndBranches) {
  const PrimFunc func = WideFunc(R"(
def f(A: T.Buffer((8,), "int32")):
    for once, i in T.grid(1, 8):
        j = i + 8 + once
        if j < 12:
            A[j % 4] = j // 4
        elif j >= 16:
            A[0] = 9
        for never in range(i - 8):
            A[0] = 9
)");
  const PrimFunc simple = SimplifyFunction(func);
  EXPECT_EQ(BodyOf(simple), R"(
for i in range(8):
    if i + 8 < 12:
        A[i] = 2
)");
  ExpectSameMeaning(func, simple);
}

TEST(SimplifyTest, KeepsLoadsInPlaceAndInitializersAlive) {
  const PrimFunc func = WideFunc(R"(
def f(A: T.Buffer((2,), "int32")):
    old = A[0]
    for k in range(0):
        with T.block():
            vk = T.axis.reduce(0, k)
            with T.init():
                A[0] = 1234
            A[0] += 1
    A[1] = old
)");
  ExpectSameMeaning(func, SimplifyFunction(func));
}

TEST(SimplifyTest, EachNestOfALongBodyKnowsWhatCameBeforeIt) {
  std::string text = "def f(A: T.Buffer(4, 'int32'), n: T.int32):\n";
  for (int nest = 0; nest < 60; ++nest) {
    if (nest == 40) text += " assert n > 0\n";
    text += " for i in range(4):\n  if n > 0: A[i] += 1\n";
  }
  const PrimFunc simple = SimplifyFunction(WideFunc(text));
  int branches = 0;
  ForEach<If>(simple.body, [&](const If& /*branch*/) { ++branches; });
  EXPECT_EQ(branches, 40);
}

}  // namespace
}  // namespace tenon
