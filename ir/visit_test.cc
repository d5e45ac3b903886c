#include "tenon/ir/visit.h"

#include <cstdint>
#include <vector>

#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "tenon/ir/build.h"
#include "tenon/ir/data_type.h"
#include "tenon/ir/expr.h"
#include "tenon/ir/function.h"
#include "tenon/tests/support.h"

namespace tenon {
namespace {

TEST(VisitTest, ReachesShapesBoundsAndRegions) {
  const PrimFunc func = Func(R"(
def f(A: T.Buffer((9,), "int32")):
    for i in range(A[0]):
        B = T.decl_buffer((A[1],), "int32")
        with T.block():
            vi = T.axis.spatial(A[2], A[3])
            T.reads(A[A[4]])
            B[vi] = A[5]
)");
  std::vector<int64_t> indices;
  ForEach<BufferLoad>(func.body, [&](const BufferLoad& load) {
    indices.push_back(AsInt(load.indices[0]).value_or(-1));
  });
  EXPECT_THAT(indices, testing::ElementsAre(0, 1, 2, 3, 4, 5));
}

TEST(VisitTest, ListsVariablesOnceInOrder) {
  const Var a("a", kInt32);
  const Var b("b", kInt32);
  EXPECT_THAT(VarsOf(b * a + b), testing::ElementsAre(b, a));
  EXPECT_TRUE(IsPure(a + b));
  EXPECT_FALSE(IsPure(Expr(BufferLoad{Buffer({"A", kInt32}), {}})));
}

}  // namespace
}  // namespace tenon
