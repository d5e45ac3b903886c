#include "tenon/transforms/lower/unroll_loops.h"

#include "absl/strings/str_cat.h"
#include "gtest/gtest.h"
#include "tenon/ir/function.h"
#include "tenon/ir/stmt.h"
#include "tenon/tests/support.h"

namespace tenon {
namespace {

TEST(UnrollLoopsTest, EachCopyHasItsOwnVariables) {
  const PrimFunc func =
      Func("def f(A: T.Buffer(4)):\n for i in T.unroll(1, 3):\n  x = A[i]\n  A[0] += x");
  const PrimFunc unrolled = UnrollLoops(func);
  EXPECT_EQ(BodyOf(unrolled), R"(
x: T.float32 = A[1]
A[0] = A[0] + x
x_1: T.float32 = A[2]
A[0] = A[0] + x_1
)");
  ExpectSameMeaning(func, unrolled);
}

TEST(UnrollLoopsTest, ALongOrSymbolicLoopStaysSerial) {
  for (const char* extent : {"n", "1000000"}) {
    const PrimFunc func = Func(absl::StrCat(
        "def f(A: T.Buffer(4), n: T.int32):\n for i in T.unroll(", extent, "): A[0] += 1"));
    EXPECT_EQ(UnrollLoops(func).body.As<For>()->kind, LoopKind::kSerial);
  }
}

TEST(UnrollLoopsTest, ABranchThatAllCopiesTakeIsTakenOnce) {
  const PrimFunc func =
      Func("def f(A: T.Buffer(4), n: T.int32):\n for i in T.unroll(2):\n  if n > 0: A[i] = 1");
  EXPECT_TRUE(UnrollLoops(func).body.As<If>());
  ExpectSameMeaning(func, UnrollLoops(func));
}

}  // namespace
}  // namespace tenon
