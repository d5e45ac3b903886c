#include "tenon/analysis/dependence/coverage.h"

#include <string_view>

#include "absl/strings/str_cat.h"
#include "absl/strings/substitute.h"
#include "gtest/gtest.h"
#include "tenon/analysis/arith/analyzer.h"
#include "tenon/ir/function.h"
#include "tenon/tests/support.h"

namespace tenon {
namespace {

bool IsCovered(std::string_view body) {
  const PrimFunc func =
      WideFunc(absl::StrCat("def f(S: T.Buffer(9, 'int32'), A: T.Buffer(9, 'int32')):", body));
  Analyzer analyzer(func);
  return ReadsOnlyWhatItWrote(func.body, func.params[0].buffer, analyzer);
}

TEST(Coverage, FollowsAWindow) {
  constexpr std::string_view kWindow = R"(
    for i in range(6):
        for j in range(3):
            S[i + j] = j
        for k in range($0):
            A[i] += S[i + k])";
  EXPECT_TRUE(IsCovered(absl::Substitute(kWindow, 3)));
  EXPECT_FALSE(IsCovered(absl::Substitute(kWindow, 4)));
}

TEST(Coverage, NeedsTheWriteFirst) {
  EXPECT_FALSE(IsCovered("\n    S[0] += 1"));
  EXPECT_FALSE(IsCovered("\n    A[0] = S[0]\n    S[0] = 1"));
  EXPECT_FALSE(IsCovered("\n    for i in range(8):\n        S[i] = 1\n        A[i] = S[i + 1]"));
}

TEST(Coverage, NeedsAWriteThatIsSureToHappen) {
  EXPECT_FALSE(IsCovered("\n    if A[0] > 0:\n        S[0] = 1\n    A[0] = S[0]"));
  EXPECT_FALSE(IsCovered("\n    while A[0] > 0:\n        S[0] = 1\n    A[0] = S[0]"));
  EXPECT_FALSE(IsCovered(
      "\n    for i in range(9):\n        if i < 8:\n            S[i] = 1\n    A[0] = S[8]"));
  EXPECT_FALSE(IsCovered("\n    for i in range(4):\n        S[i * 2] = 1\n    A[0] = S[3]"));
}

TEST(Coverage, AGatherNeedsEveryElement) {
  constexpr std::string_view kGather =
      "\n    for i in range($0):\n        S[i] = 1\n    A[0] = S[A[1]]";
  EXPECT_TRUE(IsCovered(absl::Substitute(kGather, 9)));
  EXPECT_FALSE(IsCovered(absl::Substitute(kGather, 8)));
}

}  // namespace
}  // namespace tenon
