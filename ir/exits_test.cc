#include "tenon/ir/exits.h"

#include "gtest/gtest.h"
#include "tenon/ir/expr.h"
#include "tenon/ir/function.h"
#include "tenon/tests/support.h"

namespace tenon {
namespace {

TEST(Exits, ALoopKeepsItsOwnBreaks) {
  const PrimFunc func = Func(R"(
def f(n: T.int32):
    for i in range(4):
        if i == n:
            break
        if i > n:
            return
)");
  const Stmt loop = LoopNamed(func, "i");
  EXPECT_FALSE(MayExit(Intrinsic::kBreak, loop));
  EXPECT_TRUE(MayExit(Intrinsic::kBreak, loop.As<For>()->body));
  EXPECT_TRUE(MayExit(Intrinsic::kReturn, loop));
  EXPECT_FALSE(AlwaysExits(loop));
}

TEST(Exits, BothBranchesMakeItCertain) {
  EXPECT_TRUE(AlwaysExits(Func(R"(
def f(n: T.int32) -> T.int32:
    if n > 0:
        return 1
    else:
        return 2
)")
                              .body));
}

}  // namespace
}  // namespace tenon
