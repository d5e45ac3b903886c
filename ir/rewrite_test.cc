#include "tenon/ir/rewrite.h"

#include <string_view>

#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "tenon/ir/build.h"
#include "tenon/ir/data_type.h"
#include "tenon/ir/expr.h"
#include "tenon/ir/function.h"
#include "tenon/ir/stmt.h"
#include "tenon/tests/support.h"

namespace tenon {
namespace {

constexpr std::string_view kScript = R"(
def f(A: T.Buffer((4,), "int32"), n: T.int32):
    for i in range(4):
        B = T.decl_buffer((n,), "int32")
        B[0] = i
        A[i] = B[0]
)";

TEST(RewriteTest, SharesWhatDoesNotChange) {
  const Stmt body = Func(kScript).body;
  EXPECT_EQ(Substitute(body, {{Var("other", kInt32), IntConstant(kInt32, 1)}}), body);
}

TEST(RewriteTest, UsesFollowABufferWhoseShapeChanges) {
  const PrimFunc func = Func(kScript);
  const PrimFunc fixed =
      func.WithBody(Substitute(func.body, {{func.params[1].var, IntConstant(kInt32, 7)}}));
  EXPECT_THAT(BodyOf(fixed), testing::HasSubstr("T.decl_buffer((7,)"));
  ExpectSameMeaning(func, fixed);
  EXPECT_EQ(fixed.body.span().begin, func.body.span().begin);
}

TEST(RewriteTest, ACloneCanStandBesideTheOriginal) {
  const PrimFunc func = Func(kScript);
  EXPECT_NE(Clone(func.body).As<For>()->var, func.body.As<For>()->var);
  ExpectSameMeaning(func, func.WithBody(Seq({func.body, Clone(func.body)})));
}

}  // namespace
}  // namespace tenon
