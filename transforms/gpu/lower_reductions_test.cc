#include "tenon/transforms/gpu/lower_reductions.h"

#include "absl/strings/substitute.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "tenon/ir/function.h"
#include "tenon/ir/script/printer.h"
#include "tenon/tests/support.h"

namespace tenon {
namespace {

TEST(LowerReductionsTest, CombinesOnceAfterTheLoopsOnAnyNumberOfThreads) {
  for (const int threads : {2, 3, 7, 8, 33}) {
    const PrimFunc func = GpuFunc(absl::Substitute(R"(
def f(A: T.Buffer((2, 5, $0), "int32"), S: T.Buffer(2, "int32")):
    for b in blocks(3):
        for t in threads($0):
            for k in range(5):
                if b < 2 and A[b, k, t] > 0:
                    S[b] += A[b, k, t]
)",
                                                   threads));
    const PrimFunc lowered = Must(LowerThreadReductions(func, /*strict_fp=*/false));
    EXPECT_THAT(ToScript(LoopNamed(lowered, "k")),
                testing::AllOf(testing::HasSubstr("S_part[()] + A["),
                               testing::Not(testing::HasSubstr("S_parts"))));
    ExpectSameMeaning(func, lowered);
    EXPECT_EQ(Must(LowerThreadReductions(lowered, false)).body, lowered.body) << "a race is left";
  }
}

TEST(LowerReductionsTest, UpdatesAtomicallyAcrossWorkgroups) {
  const PrimFunc func = GpuFunc(
      "def f(S: T.Buffer((), 'int64')):\n for b in blocks(3):\n  for t in threads(4): S[()] = "
      "T.max(S[()], b * t)");
  const PrimFunc lowered = Must(LowerThreadReductions(func, false));
  EXPECT_THAT(BodyOf(lowered), testing::HasSubstr("T.atomic_max(S[()], T.max("));
  ExpectSameMeaning(func, lowered);
}

}  // namespace
}  // namespace tenon
