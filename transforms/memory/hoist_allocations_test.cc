#include "tenon/transforms/memory/hoist_allocations.h"

#include <string_view>

#include "absl/strings/substitute.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "tenon/ir/function.h"
#include "tenon/ir/stmt.h"
#include "tenon/ir/visit.h"
#include "tenon/tests/support.h"
#include "tenon/transforms/lower/flatten_buffers.h"

namespace tenon {
namespace {

// Whether the temporary is still allocated in a loop.
bool Stays(std::string_view loop, std::string_view length) {
  const PrimFunc func = FlattenBuffers(WideFunc(absl::Substitute(R"(
def f(a: T.handle):
  n = T.int64(); A = T.match_buffer(a, (n,))
  for i in $0(n):
    for j in range(2):
      S = T.decl_buffer(($1,))
      S[0] = A[i]
      A[i] = S[0] + 1
)",
                                                                 loop, length)));
  const PrimFunc hoisted = HoistAllocations(func);
  ExpectSameMeaning(func, hoisted);
  return Contains<Allocate>(LoopNamed(hoisted, "i"));
}

TEST(HoistAllocationsTest, OnlyWhatIsLargeAndTheSameEachTimeMoves) {
  EXPECT_FALSE(Stays("range", "n"));
  EXPECT_FALSE(Stays("range", "10000"));
  EXPECT_TRUE(Stays("range", "16"));
  EXPECT_TRUE(Stays("range", "i + 1"));
  EXPECT_TRUE(Stays("T.parallel", "n"));
}

}  // namespace
}  // namespace tenon
