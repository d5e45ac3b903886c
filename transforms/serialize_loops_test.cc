#include "tenon/transforms/serialize_loops.h"

#include <string>
#include <vector>

#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "tenon/ir/function.h"
#include "tenon/ir/stmt.h"
#include "tenon/tests/support.h"

namespace tenon {
namespace {

TEST(SerializeLoopsTest, KeepsOnlyWhatIsProved) {
  const PrimFunc func = WideFunc(R"(
def f(A: T.Buffer((9,)), S: T.Buffer(())):
    for a in T.parallel(8):
        A[a] += 1
    for b in T.parallel(8):
        A[b + 1] = A[b]
    for c in T.vectorized(8):
        S[()] += A[c]
)");
  std::vector<std::string> warnings;
  const PrimFunc safe = SerializeUnprovedLoops(func, false, warnings);
  EXPECT_EQ(LoopNamed(safe, "a").As<For>()->kind, LoopKind::kParallel);
  EXPECT_EQ(LoopNamed(safe, "b").As<For>()->kind, LoopKind::kSerial);
  EXPECT_EQ(LoopNamed(safe, "c").As<For>()->kind, LoopKind::kVectorized);
  EXPECT_THAT(warnings,
              testing::ElementsAre(testing::HasSubstr(
                  "5:9: warning: the loop over 'b' runs serially: the write of A[b + 1]")));
  EXPECT_EQ(
      LoopNamed(SerializeUnprovedLoops(func, /*strict_fp=*/true, warnings), "c").As<For>()->kind,
      LoopKind::kSerial);
}

}  // namespace
}  // namespace tenon
