#include "tenon/analysis/dependence/divergence.h"

#include <string>
#include <vector>

#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "tenon/ir/function.h"
#include "tenon/ir/stmt.h"
#include "tenon/ir/visit.h"
#include "tenon/tests/support.h"

namespace tenon {
namespace {

TEST(DivergenceTest, FollowsValuesThroughLetsMemoryAndBranches) {
  const PrimFunc func = GpuFunc(R"(
def f(A: T.Buffer(8, "int64")):
    for t in threads(8):
        Own = T.decl_buffer((), "int64", scope="local")
        Same = T.decl_buffer((), "int64", scope="local")
        S = T.decl_buffer((8,), "int64", scope="shared")
        Own[()] = 0
        Same[()] = 0
        for k in range(3):
            early = Own[()]
            common = Same[()] + S[k]
            Same[()] += k
            S[t] = t
            if A[t] > 0:
                Own[()] = 1
)");
  const Divergence divergence(func.body);
  std::vector<std::string> varying;
  ForEach<LetStmt>(func.body, [&](const LetStmt& let) {
    if (divergence.Of(let.var) == divergence.AxisOfLoop(VarNamed(func, "t")))
      varying.push_back(let.var.name());
  });
  EXPECT_THAT(varying, testing::ElementsAre("early"));
  EXPECT_EQ(divergence.Of(VarNamed(func, "k")), 0);
}

}  // namespace
}  // namespace tenon
