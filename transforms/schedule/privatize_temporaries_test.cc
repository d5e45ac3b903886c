#include "tenon/transforms/schedule/privatize_temporaries.h"

#include "absl/strings/str_cat.h"
#include "gtest/gtest.h"
#include "tenon/analysis/races.h"
#include "tenon/ir/function.h"
#include "tenon/tests/support.h"

namespace tenon {
namespace {

PrimFunc Stencil(int written) {
  return WideFunc(R"(
def f(A: T.Buffer(9, "int32"), B: T.Buffer(8, "int32")):
    S = T.alloc_buffer(9, "int32")
    for i in T.parallel(8):
        for j in range(2):
            if j < WRITTEN or i == 0:
                S[i + 1 - j] = A[i + 1 - j] * 2
        B[i] = S[i] + S[i + 1]
)",
                  {{"WRITTEN", absl::StrCat(written)}});
}

TEST(PrivatizeTemporaries, EndsARaceOnWhatEachIterationComputes) {
  const PrimFunc func = Stencil(2);
  ASSERT_FALSE(CheckRaces(func, false).ok());
  EXPECT_EQ(MessageOf(CheckRaces(PrivatizeTemporaries(func), false)), "ok");
  ExpectSameMeaning(func, PrivatizeTemporaries(func));
}

TEST(PrivatizeTemporaries, LeavesAValueThatComesFromAnotherIteration) {
  const PrimFunc func = Stencil(1);
  EXPECT_TRUE(PrivatizeTemporaries(func).body == func.body);
}

}  // namespace
}  // namespace tenon
