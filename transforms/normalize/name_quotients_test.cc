#include "tenon/transforms/normalize/name_quotients.h"

#include <vector>

#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "tenon/ir/expr.h"
#include "tenon/ir/function.h"
#include "tenon/ir/stmt.h"
#include "tenon/ir/visit.h"
#include "tenon/tests/support.h"
#include "tenon/transforms/normalize/simplify.h"

namespace tenon {
namespace {

TEST(NameQuotientsTest, OnlyWhatATaskCanWorkOutFirstIsNamedAndItStaysSo) {
  const PrimFunc func = WideFunc(R"(
def f(a: T.handle):
  m = T.int64(); n = T.int64(); A = T.match_buffer(a, (m, n, 3), "int64")
  for t in T.parallel(m * n):
    for j in range(3): A[t // n, t % n, j] = t // n + t % 2 + j % n
)");
  const PrimFunc named = SimplifyFunction(NameQuotients(func));
  ExpectSameMeaning(func, named);
  std::vector<Expr> values;
  ForEach<LetStmt>(named.body, [&](const LetStmt& let) { values.push_back(let.value); });
  EXPECT_EQ(values.size(), 2);
  EXPECT_THAT(BodyOf(named), testing::HasSubstr("A[digit, digit_1, j]"));
}

}  // namespace
}  // namespace tenon
