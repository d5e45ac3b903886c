#include "tenon/ir/semantics/reduction_nest.h"

#include <vector>

#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "tenon/ir/function.h"
#include "tenon/ir/script/printer.h"
#include "tenon/ir/stmt.h"
#include "tenon/tests/support.h"

namespace tenon {
namespace {

TEST(ReductionNestTest, FollowsLetsAndOuterBlocksToTheLoops) {
  const PrimFunc func = Func(R"(
def f(C: T.Buffer((4,), "int32")):
    for repeat, a, i in T.grid(2, 3, 4):
        with T.block("outer"):
            va, vi = T.axis.remap("RS", [a, i])
            for b in range(2):
                k = va * 2 + b
                with T.block("inner"):
                    wi = T.axis.spatial(4, vi)
                    wk = T.axis.reduce(6, k)
                    T.where(k < 5 and vi < 3)
                    with T.init():
                        C[wi] = 0
                    C[wi] += wk
)");
  const std::vector<ReductionNest> nests = ReductionNest::FindAll(func.body);
  ASSERT_EQ(nests.size(), 1);
  EXPECT_EQ(nests[0].outermost(), LoopNamed(func, "a"));
  EXPECT_THAT(nests[0].reduction_loops(),
              testing::ElementsAre(VarNamed(func, "a"), VarNamed(func, "b")));
  EXPECT_EQ(ToScript(nests[0].SpatialPart(nests[0].block().As<Block>()->predicate)), "vi < 3");
  EXPECT_FALSE(nests[0].From(LoopNamed(func, "repeat")));
}

}  // namespace
}  // namespace tenon
