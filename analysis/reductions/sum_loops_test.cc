#include "tenon/analysis/reductions/sum_loops.h"

#include <string>
#include <string_view>

#include "absl/strings/str_cat.h"
#include "gtest/gtest.h"
#include "tenon/analysis/arith/analyzer.h"
#include "tenon/ir/function.h"
#include "tenon/tests/support.h"

namespace tenon {
namespace {

// The buffers that the loop over k sums into.
std::string SummedBy(std::string_view body) {
  const PrimFunc func =
      WideFunc(absl::StrCat("def f(A: T.Buffer(8), I: T.Buffer(8, 'int32'), S: T.Buffer(8), B: "
                            "T.Buffer(8)):\n    for k in range(8):\n        ",
                            body));
  Analyzer analyzer(func);
  std::string names;
  for (const LoopSum& sum : SumsIn(LoopNamed(func, "k"), analyzer)) names += sum.buffer->name;
  return names;
}

TEST(SumLoopsTest, FindsUpdatesThatReturnToAnElement) {
  EXPECT_EQ(SummedBy("S[0] += A[k]"), "S");
  EXPECT_EQ(SummedBy("S[I[k]] += A[k]"), "S");
  EXPECT_EQ(SummedBy("S[0] += A[k]; B[0] -= A[k]"), "SB");
}

TEST(SumLoopsTest, AnUpdateInPlaceOrARunningTotalIsNoSum) {
  EXPECT_EQ(SummedBy("S[k] += A[k]"), "");
  EXPECT_EQ(SummedBy("S[0] += A[k]; B[k] = S[0]"), "");
}

}  // namespace
}  // namespace tenon
