#include "tenon/transforms/autoschedule/common/cut_points.h"

#include <string>
#include <vector>

#include "absl/strings/str_format.h"
#include "gtest/gtest.h"
#include "tenon/tests/support.h"

namespace tenon::autoschedule {
namespace {

// Each stage reads the one before. All are 64 long, but for `narrow`.
PrimFunc Chain(int stages, int narrow) {
  std::string text = "def f(X0: T.Buffer(64)):\n";
  for (int n = 1; n <= stages; ++n) {
    absl::StrAppendFormat(&text, " X%d = T.alloc_buffer(%d)\n for i in range(4): X%d[i] = X%d[i]\n",
                          n, n == narrow ? 4 : 64, n, n - 1);
  }
  return WideFunc(text);
}

TEST(SeamsTest, AShortFunctionHasNone) { EXPECT_TRUE(FindCutPoints(Chain(12, 8)).empty()); }

TEST(SeamsTest, ALongOneIsCutWhereTheLeastCrosses) {
  EXPECT_EQ(FindCutPoints(Chain(24, 9)), std::vector<size_t>{9});
  EXPECT_EQ(FindCutPoints(Chain(24, 15)), std::vector<size_t>{15});
}

}  // namespace
}  // namespace tenon::autoschedule
