#include "tenon/transforms/vector/wavefronts.h"

#include <string_view>

#include "absl/strings/str_cat.h"
#include "gtest/gtest.h"
#include "tenon/ir/function.h"
#include "tenon/tests/support.h"

namespace tenon {
namespace {

bool HasWavefront(std::string_view value) {
  const PrimFunc func =
      WideFunc(absl::StrCat("def f(D: T.Buffer((12, 20), 'int32')):\n for i in range(1, 12):\n  "
                            "for j in range(1, 13): D[i, j] = ",
                            value));
  Analyzer analyzer(func);
  const Stmt wavefront = AsWavefront(LoopNamed(func, "i"), /*strict_fp=*/false, analyzer);
  if (wavefront) ExpectSameMeaning(func, func.WithBody(wavefront));
  return static_cast<bool>(wavefront);
}

TEST(WavefrontsTest, EachRowLagsAsFarAsItReadsAhead) {
  EXPECT_TRUE(HasWavefront("T.min(D[i, j - 1], D[i - 1, j]) + D[i - 1, j - 1]"));
  EXPECT_TRUE(HasWavefront("D[i, j - 1] * 3 + D[i - 1, j + 2]"));
}

TEST(WavefrontsTest, ARowThatNeedsMuchOfTheOneAboveMustWait) {
  EXPECT_FALSE(HasWavefront("D[i, j - 1] * 3 + D[i - 1, j + 7]"));
  EXPECT_FALSE(HasWavefront("D[i, j - 1] * 3 + D[i - 1, 12]"));
}

}  // namespace
}  // namespace tenon
